"""Fonts that draw signs in the places of letters. Read as letters, 5 μg would become 5 mg."""

_PRIVATE = 0xF000  # Office and its PDFs often move these fonts' codes up by this much

_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
    **dict(enumerate("‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x60)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA0)),
    **dict(enumerate("ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xC0)),
}
# Only those that carry meaning. The rest are ornaments.
_WINGDINGS = dict(zip(b"\x6f\xa8\x78\xfd\xfe\xfb\xfc\xdf\xe0", "☐☐☒☒☑✗✓←→", strict=True))


def _table(signs: dict[int, str]) -> dict[int, str]:
    return signs | {_PRIVATE + code: sign for code, sign in signs.items()}


_TABLES = dict.fromkeys(("symbol", "symbolmt"), _table(_SYMBOL))
_TABLES |= dict.fromkeys(("wingdings", "wingdings-regular"), _table(_WINGDINGS))


def as_drawn(text: str, font: str) -> str:
    """A PDF names a font that it embeds in part like `ABCDEF+SymbolMT`."""
    table = _TABLES.get(font.rpartition("+")[2].lower())
    return text.translate(table) if table else text
