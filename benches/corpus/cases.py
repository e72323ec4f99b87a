"""What a scanner must find, and what it must leave alone."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from . import values
from .files import place, place_block
from .values import UUID, armour, b64, fill, listed

Case = tuple[str, tuple[str, str]]
"""A kind, then a file's name and text."""

NEUTRAL = "(value|data|setting|upstream|x|default_conn|item)"
PASSWORD = (
    "(password|db_password|smtp_pass|admin_pwd|passwd|mysql_root_password|passphrase)"
)
KEY = "(api_key|secret_key|client_secret|auth_token|access_token|jwt_secret|secret|token|encryption_key|signing_key)"
URL = "(postgres|mysql|mongodb+srv|redis|amqps|https)://(app|admin|svc_{n4}):PASS@(db.{n6}.io|10.2.{d2}.7:5432|db-prod.internal)/main"
STAND_INS = [
    *listed("""changeme CHANGE_ME_IN_PRODUCTION your-api-key-here YOUR_TOKEN <your-password> xxxxxxxxxxxx
    ************ REDACTED [FILTERED] replace-with-real-value TODO example-secret dummy_password
    not-a-real-secret insert_key_here password placeholder123 my-secret-key test-token-123
    ${DB_PASSWORD} $API_TOKEN %SECRET_VALUE% {{password}} $(pass) __API_KEY__ #{db_password}"""),
]
REFERENCES = [
    "${{ secrets.DEPLOY_TOKEN }}",
    "{{ vault_db_password }}",
    "<%= ENV[:KEY] %>",
    "$(cat /run/secrets/db)",
    *listed("""op://prod/{n8}/password vault:secret/data/app#key2 /run/secrets/db_password_v2
    arn:aws:secretsmanager:us-east-1:{d12}:secret:db-{a6} projects/{d9}/secrets/db/versions/3
    ENC[AES256_GCM,data:{b24},iv:{b43}=,type:str] ENC({b32}) ${var.db_password} ${env:API_KEY}
    @Microsoft.KeyVault(SecretUri=https://a.vault.azure.net/secrets/db) ref+vault://app/db#/key
    {{resolve:ssm:/app/db:1}} $2b$12${a53} $argon2id$v=19$m=65536,t=3,p=4${a22}${a43}
    pbkdf2_sha256$600000${a22}${b43}= process.env.API_KEY_V2"""),
]
PUBLIC = {
    "(commit|git_sha|revision|wandb_commit)": "{h40}",
    "(checksum|sha256|etag|cache_key|password_hash|token_sha256|api_key_hash)": "({h32}|{h64})",
    "(request_id|client_id|tenant_id|idempotency_key|secret_id|api_key_id|heroku_app_id)": UUID,
    "integrity": "(sha512-{b86}==|sha384-{b64})",
    "(image|token_service_image)": "registry.internal/auth-token@sha256:{h64}",
    "(icon|key_icon)": "data:image/png;base64,iVBORw0KGgo{b200-900}",
    "(stripe_key|stripe_publishable_key|api_key)": "pk_(live|test)_({a24}|{a99})",
    "(supabase_key|api_key)": "sb_publishable_{u31}",
    "twilio_(account_sid|sid|account)": "AC{h32}",
    "(age_key|recipient)": "age1{n58}",
    "(ssh_key|deploy_key|authorized_key)": "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{b43} ci@build",
    "(gpg_key|signing_key|key_fingerprint)": "{H40}",
    "(public_key|recaptcha_site_key|vapid_public_key)": "({b43}=|{u40})",
    "oauth_client_id": "({d12}-{n32}.apps.googleusercontent.com|{a32})",
    "(cloudflare_zone_id|datadog_trace_id|cloudflare_account_id)": "{h32}",
    "(token_url|password_reset_url)": "https://login.internal:8443/oauth2/v2/token",
    "(secret_name|token_header|password_field|key)": "(prod-db-credentials-v2|X-Auth-Token|user.password2)",
    "(password|password_hint|token_error)": "(Must be at least 8 characters|Mot de passe oubli\xe9 ?)",
    "(password_pattern|token_regex)": "^[A-Za-z0-9@#$%]{8,64}$",
    "(token_address|contract)": "0x{h40}",
    "(tokenizer|token_model|key_algorithm)": "(cl100k_base|bert-base-uncased|RSA-OAEP-256)",
    "(name|css_class)": "(sk-fading-circle-container-large|hf_hub_download_with_retries_and_cache|npm_config_registry)",
}
CODE = [
    (
        "app.py",
        'password = os.environ["DB_PASSWORD"]\ntoken = oauth2_client.fetch_token()',
    ),
    (
        "app.ts",
        "interface A { password: string; apiKey: Uint8Array; token: OAuth2Token }",
    ),
    (
        "main.go",
        "secret := base64.StdEncoding.EncodeToString(buf)\nToken: cfg.S3Token,",
    ),
    ("main.tf", "password = random_password.db2.result"),
    ("go.sum", "golang.org/x/oauth2/token v0.1.0 h1:{b43}="),
    ("package.json", '{"jsonwebtoken": "^9.0.2", "js-tokens": "4.0.0-beta.12"}'),
    ("ci.yml", "- uses: actions/create-github-app-token@{h40}"),
    (
        "pem.py",
        'HEAD = "-----BEGIN RSA PRIVATE KEY-----"\nTAIL = "-----END RSA PRIVATE KEY-----"',
    ),
    (
        "keys.md",
        "-----BEGIN PRIVATE KEY-----\n(...|<your key>|MIIE...)\n-----END PRIVATE KEY-----",
    ),
]


def secrets(rng: Random) -> Iterator[Case]:
    def anywhere(value: str) -> tuple[str, str]:
        return place(
            rng, fill(rng, rng.choice([NEUTRAL, NEUTRAL, KEY])), value, bare=True
        )

    for shape in values.PREFIXED * 3:
        yield shape, anywhere(fill(rng, shape))
    for _ in range(5):
        for kind, value in (values.checksummed(rng) | values.structured(rng)).items():
            yield kind, anywhere(value)
    for name, shape in [*values.CONTEXTUAL.items()] * 4:
        yield name, place(rng, fill(rng, name), fill(rng, shape))
    for kind in ["", "RSA ", "EC ", "DSA ", "OPENSSH ", "ENCRYPTED ", "PGP "] * 6:
        label = f"{kind}PRIVATE KEY" + " BLOCK" * (kind == "PGP ")
        yield "private key", place_block(rng, armour(rng, label))
    for _ in range(35):
        password = fill(
            rng, rng.choice(["{a10-24}", "{a6}(%40|!|*|$){a8}", values.HUMAN[1]])
        )
        yield "url", anywhere(fill(rng, URL).replace("PASS", password))
        for kind, name, shapes in [
            ("random password", PASSWORD, ["{s12-24}", "{p10-20}", "{a10-20}"]),
            ("human password", PASSWORD, values.HUMAN),
            ("assigned key", KEY, ["{a20-48}", "{h32-64}", "{b43}=", "{s32-50}"]),
        ]:
            yield kind, place(rng, fill(rng, name), fill(rng, rng.choice(shapes)))
    for shape in rng.sample(values.PREFIXED, 25):
        yield "base64", anywhere(b64(fill(rng, "(|||user:|TOKEN=)" + shape + "(||\n)")))
    for _ in range(4):
        yield "base64 key", anywhere(b64(armour(rng, "PRIVATE KEY")))


def look_alikes(rng: Random) -> Iterator[Case]:
    def telling(value: str) -> tuple[str, str]:
        return place(rng, fill(rng, rng.choice([KEY, PASSWORD])), value)

    for value in STAND_INS * 3:
        yield "placeholder", telling(value)
    for shape in REFERENCES * 4:
        yield "reference", telling(fill(rng, shape))
    for value in STAND_INS:
        yield "url", place(rng, "database_url", fill(rng, URL).replace("PASS", value))
    for shape in values.PREFIXED:
        prefix = fill(rng, shape.split("{")[0])
        fillers = [
            "x" * 40,
            "X" * 32,
            "0" * 32,
            "your_key_here",
            "...",
            "<token>",
            "*" * 20,
        ]
        fillers += ["1234567890abcdef" * 2, "abcdefghijklmnopqrstuvwxyz0123456789"]
        yield "sample", telling(prefix + rng.choice(fillers))
    for _ in range(7):
        yield "sample", telling(fill(rng, "(AKIA{t9}EXAMPLE|{b30}EXAMPLEKEY)"))
        for kind, value in values.checksummed(rng).items():
            swapped = "Q" if value[20] != "Q" else "P"
            yield f"bad {kind} checksum", telling(value[:20] + swapped + value[21:])
    for name, shape in [*PUBLIC.items()] * 10:
        yield name, place(rng, fill(rng, name), fill(rng, shape))
    for label in [
        "PUBLIC KEY",
        "RSA PUBLIC KEY",
        "CERTIFICATE",
        "PGP PUBLIC KEY BLOCK",
    ] * 7:
        yield "public key", place_block(rng, armour(rng, label))
    for path, text in CODE * 4:
        yield "code", (path, fill(rng, text))
    for _ in range(10):
        yield (
            "base64",
            place(rng, "data", b64(fill(rng, "build {h40} finished on {n8}"))),
        )
