"""The invented example, installed as `evgrade.examples` for the web pages to offer."""
