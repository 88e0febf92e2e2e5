"""Print docs/settings.md."""

from app.settings import MIB, Settings

HEAD = """# Settings

Settings are environment variables. Give the API and the workers the same ones.
`python scripts/settings_page.py` writes this page.

| Variable | Default | Meaning |
|---|---|---|"""

print(HEAD)
for name, field in Settings.model_fields.items():
    default = "" if field.default_factory or field.default is None else str(field.default)
    if name.endswith("_bytes"):
        default += f" ({field.default // MIB} MiB)"
    print(f"| `LEXIGRAPH_{name.upper()}` | {default} | {field.description} |")
