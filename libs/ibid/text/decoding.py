"""Bytes as text."""


def decode(data: bytes) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, encoding_era=era, prefer_superset=True, max_bytes=len(data) + 1)
    return data.decode(found["encoding"] or "utf-8", errors="replace").removeprefix("\ufeff")
