from ibid.settings import Settings
from scripts.generate_docs import pages


def test_the_generated_pages_are_current():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert not stale, "Run scripts/generate_docs.py."


def test_every_setting_is_described():
    assert not [name for name, field in Settings.model_fields.items() if not field.description]
