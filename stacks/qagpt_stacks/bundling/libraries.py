"""The libraries in each layer. constraints.txt gives their versions."""

CORE = "core"
PRICES = "genai-prices"
TESTS = ["httpx", "psutil", "pytest", "pytest-base-url"]

LAYERS = {
    CORE: [
        "aws-lambda-powertools",
        "boto3",
        "cronsim",
        "gherkin-official",
        "jinja2",
        "markdown-it-py",
        "pydantic",
        "tzdata",
    ],
    "ruff": ["ruff"],
    "http": ["httpx"],
    "yaml": ["pyyaml"],
    "pages": ["charset-normalizer", "openpyxl", "pathspec", "pygments"],
    "sign-on": ["authlib", "httpx2", "joserfc"],
    "tests": TESTS,
    # One for each value of LLM_PROVIDER.
    "bedrock": [PRICES],
    "gemini": [PRICES, "google-genai"],
    "gemini-legacy": [PRICES, "google-generativeai"],
    "openai": [PRICES, "openai"],
}

# Nothing else installs Lambda's client, so constraints.txt doesn't pin it.
LAMBDA_CLIENT = "awslambdaric==4.2.3"
BROWSER_IMAGE = [
    *LAYERS[CORE],
    *TESTS,
    LAMBDA_CLIENT,
    "cryptography",
    "playwright",
    "pytest-playwright",
    "ruff",
]

# 100 MB of descriptions of Google's other APIs, which gemini-legacy never opens.
UNUSED = ("googleapiclient/discovery_cache/documents/",)
