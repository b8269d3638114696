import random
import string

import pytest

from knowledge_graph.runtime.text.masking import MASK, find_secret, mask

# Split, so that scanners of this repository do not take them for real keys.
FORMATS = [
    ("AWS key", "AK" + "IA{upper}"),
    ("access token", "gh" + "p_{long}"),
    ("access token", "github" + "_pat_{long}"),
    ("access token", "xox" + "b-{long}"),
    ("API key", "sk" + "-ant-api03-{long}"),
    ("API key", "sk" + "_live_{long}"),
    ("API key", "AI" + "za{long}"),
    ("JSON web token", "ey" + "J{long}.eyJ{long}.{long}"),
    ("private key", "-----BEGIN RSA PRIVATE" + " KEY-----\n{long}\n-----END RSA PRIVATE KEY-----"),
    ("password in a URL", "postgres://app:{short}@db.example.invalid/main"),
    ("password in a URL", "redis://:{short}@{short}@cache:6379"),
    ("authorization header", "Authorization: Basic {long}=="),
    ("authorization header", "-H 'Bearer {long}'"),
    ("cookie", "Cookie: sid={long}"),
    ("password", "curl -u admin:{short} localhost"),
    ("password", "mysql -u root -p{short} shop"),
    ("password or key", "API_KEY={short}"),
    ("password or key", "export DB_PASSWORD='{short} {short}'"),
    ("password or key", "AWS_SECRET_ACCESS_KEY={long}"),
    ("password or key", '{{"clientSecret": "{short}"}}'),
    ("password or key", '{{\\"password\\":\\"{short}\\"}}'),
    ("password or key", "password: {short}"),
    ("password or key", "https://example.invalid/?access_token={long}&page=2"),
    ("password or key", "deploy --api-key {long}"),
]
HARMLESS = [
    "token = get_token(request)",
    "def login(password: str, token: Token | None = None):",
    "connect(password=pw, token=self.token, secret=client_secret)",
    "max_tokens=4096",
    "if token == expected2024:",
    "SyntaxError: Unexpected token: 'export'",
    "API_KEY=$API_KEY or API_KEY=<your key> or API_KEY=... or TOKEN=${{ secrets.TOKEN }}",
    "Never log the password: it ends up in traces",
    "Use the --password option, or Bearer authentication",
    "fetch(url, {credentials: 'include'})",
    "http://localhost:8080/a@b and git@example.invalid:team/repo.git",
    "commit 9e8dd53a1b2c3d4e5f60718293a4b5c6d7e8f901, task-runner-with-a-long-name-2",
    "PWD=/home/dev/project",
    "密码 token：不要写入日志",
    'api_key = os.environ["API_KEY"]',
]


def random_secret(rng, template):
    def text(alphabet, length):
        return "".join(rng.choices(alphabet, k=length - 2))

    mixed = string.ascii_letters + string.digits
    values = {
        "upper": "Q7" + text(string.ascii_uppercase + string.digits, 16),
        "long": "Q7" + text(mixed, rng.randint(36, 90)),
        "short": "Q7" + text(mixed, rng.randint(8, 14)),
    }
    return template.format(**values), list(values.values())


@pytest.mark.parametrize(("kind", "template"), FORMATS)
def test_a_secret_is_named(kind, template):
    assert find_secret(random_secret(random.Random(0), template)[0]) == kind


@pytest.mark.parametrize("text", HARMLESS)
def test_code_and_prose_about_secrets_are_left_alone(text):
    assert (mask(text), find_secret(text)) == (text, None)


def test_only_the_value_is_masked():
    masked = mask("API_KEY=abc failed for https://bob:swordfish@example.invalid/x")
    assert masked == f"API_KEY={MASK} failed for https://bob:{MASK}@example.invalid/x"


def test_no_secret_survives_in_any_company_and_masking_twice_changes_nothing():
    rng = random.Random(1)
    for _ in range(500):
        secrets = [random_secret(rng, template) for _, template in rng.choices(FORMATS, k=3)]
        parts = [text for text, _ in secrets] + rng.sample(HARMLESS, 3)
        rng.shuffle(parts)
        masked = mask(rng.choice(["\n", "\r\n", " ", "\t"]).join(parts))
        assert not [value for _, values in secrets for value in values if value in masked]
        assert mask(masked) == masked
        assert find_secret(masked) is None


@pytest.mark.parametrize(
    "unit", ["token", "token=", "token='", "://a:", "eyJ", "sk-", "--a", "mysql ", "a@", "bearer "]
)
def test_a_long_repetitive_text_is_finished_and_its_secret_found(unit):
    """Quadratic matching would take hours here."""
    assert "Q7abcdef" not in mask(unit * 50_000 + "\nAPI_KEY=Q7abcdef")
