"""Chinese words of software work in English. Code and replies are often English when the prompt is not."""

import functools

# Words of any program, and of no line of business.
WORDS = """
数据库 database, 数据 data, 表结构 schema, 字段 field, 索引 index, 查询 query, 事务 transaction, 迁移 migration,
备份 backup, 恢复 restore, 缓存 cache, 队列 queue, 消息 message, 存储 storage, 磁盘 disk, 内存 memory, 泄漏 leak,
泄露 leak, 文件 file, 目录 directory, 路径 path, 配置 config, 环境变量 environment variable, 环境 environment,
生产 production, 线上 production, 预发 staging, 测试 test, 单元 unit, 部署 deploy, 发布 release, 上线 deploy,
回滚 rollback, 构建 build, 编译 compile, 打包 package, 依赖 dependency, 安装 install, 升级 upgrade, 版本 version,
分支 branch, 合并 merge, 冲突 conflict, 容器 container, 镜像 image, 集群 cluster, 节点 node, 服务器 server,
服务 service, 客户端 client, 前端 frontend, 后端 backend, 接口 API, 请求 request, 响应 response, 路由 route,
网关 gateway, 代理 proxy, 端口 port, 域名 domain, 证书 certificate, 网络 network, 连接池 connection pool,
连接 connection, 超时 timeout, 重试 retry, 限流 rate limit, 并发 concurrency, 线程 thread, 进程 process,
死锁 deadlock, 异步 async, 回调 callback, 定时 schedule, 任务 job, 脚本 script, 日志 log, 监控 monitoring, 告警 alert,
报警 alert, 指标 metric, 报错 error, 错误 error, 异常 exception, 崩溃 crash, 失败 failure, 卡住 hang,
性能 performance, 优化 optimise, 慢 slow, 延迟 latency, 重复 duplicate, 去重 deduplicate, 幂等 idempotent,
丢失 missing, 缺失 missing, 过期 expire, 登录 login, 注册 signup, 认证 authentication, 鉴权 authorization,
权限 permission, 角色 role, 密码 password, 密钥 key, 令牌 token, 会话 session, 加密 encryption, 签名 signature,
安全 security, 隐私 privacy, 校验 validation, 验证 verify, 用户 user, 账号 account, 账户 account, 管理员 admin,
通知 notification, 邮件 email, 短信 SMS, 模板 template, 报告 report, 图表 chart, 统计 statistics, 导出 export,
导入 import, 上传 upload, 下载 download, 同步 sync, 搜索 search, 排序 sort, 过滤 filter, 筛选 filter, 分页 pagination,
列表 list, 表格 table, 表单 form, 页面 page, 组件 component, 按钮 button, 菜单 menu, 弹窗 dialog, 样式 style,
布局 layout, 主题 theme, 字体 font, 图片 image, 视频 video, 渲染 render, 浏览器 browser, 手机 phone, 编码 encoding,
翻译 translation, 国际化 i18n, 时区 time zone, 日期 date, 时间戳 timestamp, 格式 format, 解析 parse, 压缩 compress,
函数 function, 参数 parameter, 变量 variable, 类型 type, 命名 naming, 注释 comment, 文档 documentation, 重构 refactor,
架构 architecture, 框架 framework, 插件 plugin, 规范 convention, 模型 model, 训练 training, 特征 feature,
阈值 threshold, 批量 batch, 删除 delete, 更新 update, 清理 cleanup, 重启 restart, 启动 startup, 设备 device,
离线 offline, 地址 address
"""


def translate(text: str) -> str:
    """The text with the words that are known in English, and without the rest of its Chinese."""
    known, pieces, position = _known(), [], 0
    while position < len(text):
        word = next((word for size in (4, 3, 2, 1) if (word := text[position : position + size]) in known), None)
        character = text[position]
        pieces.append(f" {known[word]} " if word else character if character < "\u2e80" else " ")
        position += len(word or character)
    return " ".join("".join(pieces).split())


@functools.cache
def _known() -> dict[str, str]:
    return {word: english for word, _, english in (entry.strip().partition(" ") for entry in WORDS.split(","))}
