"""Limits on reading files."""

from pydantic import BaseModel, Field


class FileSettings(BaseModel):
    file_max_megabytes: int = Field(200, ge=1, description="The largest file that is read.")
    file_max_pages: int = Field(5000, ge=1, description="The most pages in a PDF or a TIFF.")
    file_max_seconds: float = Field(
        600,
        gt=0,
        description="How long one file may take. Pages that OCR has not reached near the end of "
        "this time are named in a warning.",
    )
    file_memory_megabytes: int = Field(
        3072, ge=256, description="The memory that one file may take. Enforced on Linux."
    )
    file_workers: int = Field(4, ge=1, description="How many files are read at a time.")
    ocr_languages: str = Field(
        "eng",
        pattern=r"^\w+([+,] ?\w+)*$",
        description="The languages of scans and pictures, by tesseract's names: `eng,deu`.",
    )
