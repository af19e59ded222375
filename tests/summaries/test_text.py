import pytest
from hypothesis import given
from hypothesis import strategies as st

from remora import tokens
from remora.summaries.extractive import Passage, summarise

CHATTER = "Let me take a look at that. It all seems reasonable to me at first sight. I will read a little further."


@pytest.mark.parametrize(
    "sentence",
    [
        "We decided on Postgres instead of Mongo for the ledger.",
        "The export hangs because the cursor is left open after errors.",
        "Never run the migrations against the production replica.",
        "The limit is `maxAttempts` in src/hooks/config.ts, at 5.",
        "因为连接池太小，导出任务会卡住。",
    ],
)
def test_a_decision_cause_instruction_or_identifier_is_picked_over_chatter(sentence):
    passages = [Passage("assistant", CHATTER), Passage("assistant", f"{CHATTER} {sentence} {CHATTER}")]
    assert summarise(passages, tokens.estimate(sentence) + 5) == f"assistant: {sentence}"


def test_importance_decides_between_equals():
    passages = [
        Passage("user", "The first door is painted plain green."),
        Passage("user", "That other gate was left bright red.", 1),
    ]
    assert "gate" in summarise(passages, 12)


@pytest.mark.parametrize(
    ("text", "least"), [("数据库连接池在高峰期会被耗尽", 14), ("if(a[i]>=0){b[j++]=f(x);}", 16), ("🙂🚀", 4)]
)
def test_cjk_code_and_emoji_count_for_more_than_four_characters_a_token(text, least):
    assert least <= tokens.estimate(text) <= 2 * least


@given(st.text() | st.text(" \n\taB1🙂", max_size=400), st.integers(0, 60))
def test_the_limits_hold_for_any_text(text, limit):
    count = tokens.estimate(text)
    assert tokens.within(text, limit) == (count if count <= limit else None)
    assert tokens.estimate(tokens.clip(text, limit)) <= limit
    assert tokens.estimate(summarise([Passage("assistant", text)] * 2, limit)) <= limit
