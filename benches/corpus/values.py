"""Random values in the shapes of credentials. None of them was ever issued."""

from __future__ import annotations

import base64
import json
import re
import string
import textwrap
import zlib
from random import Random


def listed(text: str) -> list[str]:
    """Keep a long table of short entries compact."""
    return text.split()


BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
BECH32 = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
ALPHABETS = {
    "a": BASE62,
    "b": BASE62 + "+/",
    "u": BASE62 + "-_",
    "d": string.digits,
    "h": "0123456789abcdef",
    "H": "0123456789ABCDEF",
    "l": string.ascii_letters,
    "n": string.digits + string.ascii_lowercase,
    "N": BASE62[:36],
    "t": string.ascii_uppercase + "234567",
    "s": BASE62 + "!@#$%^&*()-_=+[]{}<>?.,:;~|",
    "p": BASE62 + "!@#$%^&*",
}
UUID = "{h8}-{h4}-4{h3}-a{h3}-{h12}"
PREFIXED = listed("""
sk-ant-api03-{u93}AA sk-ant-admin01-{u93}AA sk-ant-(oat|ort)01-{u95} sk-{a20}T3BlbkFJ{a20}
sk-(proj|svcacct|admin)-{u74}T3BlbkFJ{u74} sk-proj-{u20}T3BlbkFJ{u20} AIza{u35} AQ.{u50}
ABSK{b110-270} bedrock-api-key-{b300-900} sk-or-v1-{h64} gsk_{a52} xai-{a78-82} pplx-{a48}
hf_{l34} r8_{a37} tgp_v1_{u43} csk-{n48} nvapi-{u60-70} sk-{h32} sk_{h48}
lsv2_(pt|sk)_{h32}_{h10} pcsk_{a5-6}_{a63} wandb_v1_{a27}_{a49} (AKIA|ASIA){t16} GOCSPX-{u28}
ya29.{u100-200} {a3}{d1}Q~{u10}(.|~|_){u23} LTAI{a17-21} do(p|o|r)_v1_{h64}
(cfut|cfat|cfk)_{a40}{h8} vc(p|a|r|i|k)_{u56} nfp_{a36} HRKU-AA{u58} sbp_{h40} sb_secret_{u31}
pscale_(tkn|pw|oauth)_{u32-64} napi_{a64} dapi{h32}(|-2) github_pat_{a22}_{a59}
gl(pat|dt|rt)-{u20} CCIPAT_{a22}_{h40} pypi-AgEIcHlwaS5vcmc{u140-190} rubygems_{h48}
dckr_pat_{u27} dckr_oat_{u32} hvs.{u90-120} hvb.{u138-200} {a14}.atlasv1.{a60-70} pul-{h40}
dp.pt.{a43} tskey-(auth|api|client)-{a12-17}-{a22-34} xoxb-{d10-13}-{d10-13}-{a24}
xoxp-{d11}-{d12}-{d13}-{h32} xapp-1-A{N10}-{d13}-{h64} SG.{u22}.{u43} re_{l8}_{a24}
https://hooks.slack.com/services/T{N8-10}/B{N8-10}/{a24} xkeysib-{h64}-{a16}
https://discord.com/api/webhooks/{d18-19}/{u68} (sk|rk)_(live|test)_{a24} sk_live_{a99}
whsec_{a32-64} shp(at|ca|pa|ss)_{h32} sntryu_{h64} NRAK-{N27} lin_api_{a40} ntn_{d11}{a35}
PMAK-{h24}-{h34} figd_{u38-44} pat{a14}.{h64}
""") + ["FlyV1 fm2_{b200-400},fm2_{b150}"]
CONTEXTUAL = {
    "azure_openai_(api_key|key)": "{h32}",
    "mistral_(api_key|key|token)": "{a32}",
    "(cohere|co)_api_key": "{a40}",
    "cursor_(api_key|key)": "key_{h64}",
    "wandb_(api_key|key)": "{h40}",
    "aws_(secret_access_key|secret|secret_key)": "{b40}",
    "(alibaba|aliyun)_(access_key_secret|secret)": "{a30}",
    "(cloudflare|cf)_(api_token|token)": "{u40}",
    "heroku_(api_key|key|token)": UUID,
    "(cargo_registry|crates_io)_token": "cio{a32}",
    "discord_(bot_token|token|bot)": "MT{a22-24}.{u6}.{u27-38}",
    "telegram_(bot_token|token|bot)": "{d8-10}:A{u34}",
    "twilio_(auth_token|token)": "{h32}",
    "twilio_(api_key|key_sid|api_key_sid)": "SK{h32}",
    "mailgun_(api_key|key)": "key-{h32}",
    "mailchimp_(api_key|key)": "{h32}-us{d1-2}",
    "(datadog|dd)_api_key": "{h32}",
    "(datadog|dd)_(app|application)_key": "{h40}",
    "azure_storage_(key|account_key)": "{b86}==",
    "(storage|connection_string)": "AccountName={n9};AccountKey={b86}==;EndpointSuffix=core.windows.net",
}
WORD = "(Tiger|falcon|Maple|Winter|harbor|Copper|Velvet|orchid|Thunder|Biscuit|Lantern|mango)"
HUMAN = [
    WORD + "{d2-4}(!|#|@|$|*)",
    WORD + WORD + "{d2-4}",
    WORD + "(-|_|.|&)" + WORD + "{d2}(!|?|#)",
    "(Tr0ub4dor|Bl4ckB1rd|M0nk3y|dr4g0nFly|Gr33nT3a)(&|!|_|#){d1-3}",
    WORD + "(@|#|!)20{d2}",
]


def fill(rng: Random, shape: str) -> str:
    """Expand `(one|other)`, and `{h8}` or `{h8-12}`: an alphabet and a length."""

    def run(found: re.Match[str]) -> str:
        length = rng.randint(int(found[2]), int(found[3] or found[2]))
        return "".join(rng.choices(ALPHABETS[found[1]], k=length))

    choice = r"\(([^()]*\|[^()]*)\)"
    shape = re.sub(choice, lambda found: rng.choice(found[1].split("|")), shape)
    return re.sub(r"\{([a-zA-Z])(\d+)(?:-(\d+))?\}", run, shape)


def b64(data: str | bytes) -> str:
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def digits(number: int, alphabet: str, width: int) -> str:
    base = len(alphabet)
    return "".join(alphabet[number // base**at % base] for at in reversed(range(width)))


def jwt(rng: Random) -> str:
    header = {"alg": rng.choice(["HS256", "RS256", "ES256"]), "typ": "JWT"}
    claims = {"sub": fill(rng, UUID), "exp": rng.randint(18 * 10**8, 21 * 10**8)}
    parts = [json.dumps(part, separators=(",", ":")) for part in (header, claims)]
    encoded = [base64.urlsafe_b64encode(part.encode()).decode() for part in parts]
    return ".".join([*encoded, fill(rng, "({u43}|{u86}|{u342})")]).replace("=", "")


def age(rng: Random) -> str:
    kind = "age-secret-key-"
    data = [*rng.choices(range(32), k=51), rng.choice([0, 16])]
    expanded = [ord(c) >> 5 for c in kind] + [0] + [ord(c) & 31 for c in kind]
    generators = [0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3]
    check = 1
    for value in expanded + data + [0] * 6:
        top, check = check >> 25, (check & 0x1FFFFFF) << 5 ^ value
        for bit, generator in enumerate(generators):
            check ^= generator * (top >> bit & 1)
    body = "".join(BECH32[value] for value in data)
    return f"{kind}1{body}{digits(check ^ 1, BECH32, 6)}".upper()


def checksummed(rng: Random) -> dict[str, str]:
    def crc(text: str) -> int:
        return zlib.crc32(text.encode())

    def like_github(prefix: str) -> str:
        body = fill(rng, "{a30}")
        return fill(rng, prefix) + body + digits(crc(body), BASE62, 6)

    base36, length = ALPHABETS["n"], rng.randint(27, 70)
    gitlab = fill(rng, f"gl(pat|rt)-{{u{length}}}.01.") + digits(length, base36, 2)
    atlassian, grafana = fill(rng, "ATATT3{u177}="), fill(rng, "glsa_{a32}")
    return {
        "github": like_github("gh(p|o|u|r|s)_"),
        "npm": like_github("npm_"),
        "gitlab": gitlab + digits(crc(gitlab), base36, 7),
        "atlassian": f"{atlassian}{crc(atlassian):08X}",
        "grafana": f"{grafana}_{crc(grafana).to_bytes(4, 'little').hex()}",
        "age": age(rng),
    }


def structured(rng: Random) -> dict[str, str]:
    account = json.dumps(
        {"signInAddress": "my.1password.com", "k": fill(rng, "{a200}")}
    )
    sentry = json.dumps({"iat": rng.random(), "url": "https://sentry.io", "org": "a"})
    return {
        "jwt": jwt(rng),
        "github app": fill(rng, "ghs_{d6}_") + jwt(rng),
        "1password": "ops_" + b64(account),
        "sentry": f"sntrys_{b64(sentry)}_{fill(rng, '{b43}')}",
    }


def armour(rng: Random, label: str) -> str:
    size = rng.choice([48, 118, 608, 1190])
    start = (
        b"openssh-key-v1\0"
        if "OPENSSH" in label
        else b"0\x82" + size.to_bytes(2, "big")
    )
    body = textwrap.fill(b64(start + b"\2\1\0" + rng.randbytes(size - 3)), 64)
    if "PGP" in label:
        body = f"{rng.choice(['', 'Version: GnuPG v2' + chr(10)])}\n{body}\n={fill(rng, '{a4}')}"
    return f"-----BEGIN {label}-----\n{body}\n-----END {label}-----"
