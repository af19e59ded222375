import pytest

from remora.privacy import urls


@pytest.mark.parametrize(
    ("url", "bare"),
    [
        ("postgresql://me:hun@t/er?2@db:5432/shop", "postgresql://me@db:5432/shop"),
        ("postgresql://db/shop?password=hun&ter", "postgresql://db/shop"),
        ("postgresql://db/shop?password=hun&ter&sslmode=require", "postgresql://db/shop?sslmode=require"),
        ("postgresql://me@db:5432/shop?user=me&sslpassword=hun@ter", "postgresql://me@db:5432/shop?user=me"),
        ("postgresql://db/shop?password=hun&ter=2&connect_timeout=5", "postgresql://db/shop?connect_timeout=5"),
        (" ws://root:hunter@db:8000 ", "ws://root@db:8000"),
    ],
)
def test_no_part_of_a_password_is_kept_or_shown(url, bare):
    assert urls.without_passwords(url) == bare
    assert ("hun" in (shown := urls.masked(url)), "ter" in shown, "db" in shown) == (False, False, True)


def test_a_key_in_the_query_is_masked_and_an_address_without_secrets_stays():
    assert urls.masked("https://llm.example.com/v1?api-key=abc") == "https://llm.example.com/v1?api-key=********"
    plain = "postgresql://db:5432/shop?user=me@example.com"
    assert urls.masked(plain) == urls.without_passwords(plain) == plain


def test_the_passwords_are_read_whole():
    assert urls.passwords("postgresql://me:a@b%21@db/shop?sslpassword=c&d=e&sslmode=require") == {
        "password": "a@b!",
        "sslpassword": "c&d=e",
    }
