"""The commands that start Chromium, for QA-GPT and for generated tests alike."""

COMMANDS = ("chromium", "chromium-browser", "google-chrome")
# It starts faster and needs less memory, but can show no window.
HEADLESS_SHELL = "chromium-headless-shell"
