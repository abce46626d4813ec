"""Bytes as text."""


def decode(data: bytes) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    encoding = chardet.detect(data, encoding_era=era, prefer_superset=True)["encoding"]
    return data.decode(encoding or "utf-8", errors="replace").removeprefix("\ufeff")
