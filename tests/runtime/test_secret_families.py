"""Each family of secrets is masked, and what only resembles one is kept."""

import base64
import random
import string
import uuid
from pathlib import Path

import pytest

from knowledge_graph.runtime.text.masking import MASK, find_secret, mask

# Words in «» stand for values that are made up when the test runs.
FORMS = """
curl -sSu user:«PW» localhost
curl --user 'me:«PW»' localhost
mariadb -u root -p«PW» shop
sshpass -p «PW» ssh -p 2222 host
docker login -u me -p '«PW»' registry
redis-cli -h db -a «PW» ping
openssl rsa -passin pass:«PW» -in a.pem
keytool -list -storepass «PW»
sqlcmd -S db -U sa -P «PW»
ldapsearch -x -w «PW»
htpasswd -bc users me «PW»
smbclient //host/share -U me%«PW»
aws configure set aws_secret_access_key «KEY»
npm config set //host/:_authToken «KEY»
echo «PW» | docker login --password-stdin
echo "«PW»" | sudo -S make install
gh auth login --with-token <<< «HEX»
curl -b 'sessionid=«HEX»' localhost
{"cookie": "sid=«HEX»"}
Authorization: ApiKey «KEY»
{"Authorization": "«HEX»"}
X-Auth-Key: «HEX»
git clone https://«HEX»@example.invalid/a.git
Server=db;Uid=sa;Pwd=«PW»;Database=shop
user:«PW»@tcp(db)/shop
https://example.invalid/a?sv=2020&sig=«KEY»%3D&se=1
https://example.invalid/a?X-Amz-Signature=«HEX»
"auth": "«KEY»=="
pass: «PW»
MAPS_KEY=«HEX»
MAIL_API=«HEX»
ConvertTo-SecureString -AsPlainText -Force «PW»
API_KEY_PROD=«HEX»
<password>«PW»</password>
<add key="ApiKey" value="«HEX»"/>
- name: DB_PASSWORD⏎  value: «PW»
define('DB_PASSWORD', '«PW»');
password: str = "«PW»"
password: Optional[str] = "«WORD»"
var password string = "«WORD»"
char password[] = "«WORD»";
password = b'«WORD»'
password = SecretStr("«WORD»")
password <- "«WORD»"
DB_PASS_2=«WORD»
password=«PW»,;&(«PW»!
password: $«PW»#«PW»
password: "a\\"«PW»"
the password is «PW».
the password for user 'app' is '«PW»'
psexec -u admin -p «PW» cmd
CREATE ROLE app WITH PASSWORD '«PW»';
CREATE USER app IDENTIFIED BY '«PW»';
machine example.invalid login user password «PW»
SG.«KEY».«KEY»
dop_v1_«HEX»«HEX»
hvs.«KEY»
dckr_pat_«KEY»
https://discord.com/api/webhooks/123456789012345678/«KEY»
""".strip().splitlines()

# Many of these are only guessed at, so they are masked without being refused.
MORE_FORMS = Path(__file__).with_name("secret_forms.txt").read_text(encoding="utf-8").splitlines()

COLOURED = [
    "\x1b[31mghp_«KEY»\x1b[0m",
    "ghp_\x1b[1;31m«KEY»",
    "\x1b[1mAPI_KEY \x1b[0m=«PW»",
    "API_\x1b[K\x1b[01;31mKEY\x1b[m\x1b[K=«PW»",
    "password\x1b(B\x1b[m: \x1b[38:5:9m«PW»",
    "\x1b[?25lpostgres://app\x1b[0m:«PW»@db",
    "token\x1b]0;title\x07=«HEX»",
    r"\u001b[31mghp_«KEY»",
]

INNOCENT = """
9e8dd53a1b2c3d4e5f60718293a4b5c6d7e8f901 123e4567-e89b-12d3-a456-426614174000
sha256:9e8dd53a1b2c3d4e5f60718293a4b5c6d7e8f9019e8dd53a1b2c3d4e5f607182
"integrity": "sha512-Xq3Zk9LmP2vB7nR4tY8wC1dF6gH0jK5sA3eU9iO2pQ=="
/var/folders/Xq3Zk9LmP2vB7nR4tY8wC1dF6g/T/src/auth/token_store.py:12
https://example.invalid/document/d/1Xq3Zk9LmP2vB7nR4tY8wC1dF6gH0jK5sA/edit
token_count=5 primary_key=True PWD=/srv API_KEY=${API_KEY}
ssh -p 2222 host; docker run -u 1000:1000 --name mysql -p3306:3306 mysql
mkdir -p build && mysql -u root -p shop
cache_key=9e8dd53a1b2c3d4e5f60718293a4b5c6 session_id=123e4567-e89b-12d3-a456-426614174000
isGitHookInstalledInGitDir TestGetGitDirInPath_NotARepo
--- PASS: TestParse2 (0.00s), 3 passed, pass: 12
token == "export" bypass=always KeyError: 'user_id2'
AbstractSingletonProxyFactoryBean2Test.testHandlesUtf8AndBase64InHTTP2
_ZN4core3fmt9Formatter9write_str17h3b2c1d0e9f8a7b6cE
password = hashlib.sha256(raw) or token = tokens[0]
docker login --password-stdin, and the password is required
Cookie: session=<your-token>
API_KEY=sk-<your-token>
TOKEN='Bearer <your-token>'
curl -u me:$PASSWORD -H "Authorization: Bearer ${TOKEN}"
docker run -u 1000 -p 8080:80/tcp app; journalctl -u nginx -p err; git push -u origin main
Hash each password with "Argon2id", and the login uses `OAuth2Client` (a3f21b9c)
Fix the token leak, commit: 9e8dd53a1b2c3d4e5f60718293a4b5c6d7e8f901
password authentication failed for user "postgres14"
example.invalid/credentials v1.2.0 h1:Xq3Zk9LmP2vB7nR4tY8wC1dF6gH0jK5sA3eU9iO2pQa=
db_password: string
Pass the --passphrase option
http://localhost:5173/@vite/client and https://example.invalid:8443/a1/b@2x.png
OPENAI_API_KEY=sk-... or GITHUB_TOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
""".strip().splitlines()
INNOCENT += Path(__file__).with_name("innocent_lines.txt").read_text(encoding="utf-8").splitlines()


def filled(form, seed=0):
    rng = random.Random(seed)
    mixed = string.ascii_letters + string.digits
    values = {
        "«PW»": "Q7x" + "".join(rng.choices(mixed, k=9)),
        "«KEY»": "".join(rng.choices(mixed, k=40)),
        "«HEX»": rng.randbytes(16).hex(),
        "«UUID»": str(uuid.UUID(bytes=rng.randbytes(16))),
        "«B64»": base64.b64encode(b"me:" + rng.randbytes(4).hex().encode()).decode(),
        "«WORD»": "swordfish",
        "«SHA»": rng.randbytes(20).hex(),
        "«DIGITS»": "".join(rng.choices(string.digits, k=20)),
    }
    for name, value in values.items():
        form = form.replace(name, value)
    return form.replace("⏎", "\n"), list(values.values())


@pytest.mark.parametrize("form", FORMS + COLOURED)
def test_a_secret_is_masked_and_refused(form):
    for seed in range(20):
        text, values = filled(form, seed)
        masked = mask(text)
        assert not [value for value in values if value[-8:] in masked]
        assert find_secret(text) is not None
        assert (mask(masked), find_secret(masked)) == (masked, None)


@pytest.mark.parametrize("form", MORE_FORMS)
def test_a_secret_is_masked_in_any_syntax(form):
    for seed in range(5):
        text, values = filled(form, seed)
        masked = mask(text)
        assert not [value for value in values if value[-8:] in masked]


@pytest.mark.parametrize(
    "alphabet",
    [
        string.ascii_letters + string.digits,
        string.ascii_letters + string.digits + "+/",
        string.ascii_letters + string.digits + "-_.~",
        string.ascii_lowercase + string.digits,
        string.ascii_uppercase + string.digits,
        string.ascii_lowercase,
    ],
)
@pytest.mark.parametrize("place", ["rejected {}", "acme_{}", 'Client("{}")', "/list?k={}&page=2"])
def test_nine_in_ten_random_words_are_masked_with_no_label(alphabet, place):
    rng = random.Random(0)
    words = ["".join(rng.choices(alphabet, k=rng.randint(24, 48))) for _ in range(200)]
    assert sum(word[8:16] not in mask(place.format(word)) for word in words) >= 180


@pytest.mark.parametrize("text", INNOCENT)
def test_what_resembles_a_secret_is_kept(text):
    assert (mask(text), find_secret(text)) == (text, None)


def test_the_rest_of_a_connection_string_is_kept():
    text, _ = filled("Uid=sa;Pwd=«PW»;Database=shop")
    assert mask(text) == f"Uid=sa;Pwd={MASK};Database=shop"


@pytest.mark.parametrize(
    "form",
    [
        "rejected «KEY»",
        "acme_«HEX» expired",
        "password «PW» failed",
        "ab.cd.«KEY»",
        "acme-service-account-access-«KEY»",
        "ACME-«HEX»",
        "SK«HEX»",
        'if secret != "«PW»"',
        'acme = "«HEX»"',
        "password: «WORD»",
        "acme_key = «PW»",
    ],
)
def test_what_might_be_a_secret_is_masked_but_not_refused(form):
    text, _ = filled(form)
    assert MASK in mask(text)
    assert find_secret(text) is None


@pytest.mark.parametrize("form", ["API_KEY=<prefix>-«KEY»", "Cookie: a=<yours>; sid=«HEX»"])
def test_a_placeholder_does_not_excuse_a_secret_beside_it(form):
    assert find_secret(filled(form)[0])


@pytest.mark.parametrize(
    "unit",
    [
        *("key=", "pass:$", "curl ", "echo a -stdin", "\x1b]", "a:@tcp", "aB3", "cookie=a", "pw>"),
        *("secret:a1", "login ", "://a:b/", "$2b$a", "hook/", "-u a -p ", "net use ", "%2f%2fa%3a"),
        *("https://api/a1b2c3", "key-a1", "a1b2c3d4e5f6a7b8 ", "password: a\n", "qx.", "a1/"),
    ],
)
def test_a_long_repetitive_text_is_finished(unit):
    """Quadratic matching would take hours here."""
    assert "Q7abcdef" not in mask(unit * 30_000 + "\nAPI_KEY=Q7abcdef")
