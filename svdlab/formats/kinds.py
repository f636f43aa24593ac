"""What kind of file something is, by its first bytes."""

import re
from typing import Literal, NamedTuple

Family = Literal["picture", "video", "table", "document", "zip", "other"]

SIGNATURE_BYTES = 400


class FileKind(NamedTuple):
    title: str
    family: Family


_SIGNATURES = {
    rb"\xff\xd8\xff": FileKind("a JPEG picture", "picture"),
    rb"\x89PNG": FileKind("a PNG picture", "picture"),
    rb"GIF8[79]a": FileKind("a GIF picture", "picture"),
    rb"RIFF....WEBP": FileKind("a WebP picture", "picture"),
    rb"II[*+]\0|MM\0[*+]": FileKind("a TIFF picture", "picture"),
    rb"BM....\0\0\0\0": FileKind("a BMP picture", "picture"),
    rb"....ftyp(avi[fs]|hei[cxms]|m[is]f1)": FileKind("an AVIF or HEIC picture", "picture"),
    rb"SVDZ[\0-\x1f]": FileKind("a .svdz picture", "picture"),
    rb"....ftypM4A|RIFF....WAVE|ID3[\0-\x04]|fLaC|OggS\0": FileKind("a sound file", "other"),
    rb"\0...(ftyp|moov|mdat|wide)": FileKind("an MP4 or MOV video", "video"),
    rb"\x1a\x45\xdf\xa3": FileKind("a WebM or MKV video", "video"),
    rb"RIFF....AVI ": FileKind("an AVI video", "video"),
    rb"\0\0\x01[\xba\xb3]|(....)?G[\0-\x7f][\0-\x1f].{185}(....)?G": FileKind("an MPEG video", "video"),
    rb"\x93NUMPY": FileKind("a NumPy array", "table"),
    rb"MATLAB \d\.\d MAT": FileKind("a MATLAB file", "table"),
    rb"PAR1\x15": FileKind("a Parquet file", "table"),
    rb"%PDF-": FileKind("a PDF document", "document"),
    rb"PK\x03\x04": FileKind("a zip or an Office file", "zip"),
    rb"8BPS\0": FileKind("a Photoshop file", "other"),
    rb"\0\0\0\x0c(jP  |JXL )|\xff\x0a|\xff\x4f\xff\x51": FileKind("a JPEG 2000 or JPEG XL picture", "other"),
    rb"v/1\x01": FileKind("an OpenEXR picture", "other"),
    rb".{128}DICM": FileKind("a DICOM file", "other"),
    rb"FLV\x01|\x30\x26\xb2\x75": FileKind("an FLV or WMV video", "other"),
    rb"\x89HDF": FileKind("an HDF5 file", "other"),
    rb"SQLite format": FileKind("an SQLite database", "other"),
    rb"ARROW1": FileKind("an Arrow or Feather file", "other"),
    rb"\$FL[23]@|<stata_dta>": FileKind("an SPSS or Stata file", "other"),
    rb"RD[AX]\d\n|X\n\0\0\0": FileKind("an R data file", "other"),
    rb"\x80[\x02-\x05][\x95cX}\]]": FileKind("a Python pickle", "other"),
    rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar": FileKind(
        "an archive other than zip", "other"
    ),
}


def identify(start: bytes) -> FileKind | None:
    """Name the kind of a file that starts with these bytes. Text has no signature, and so no kind."""
    return next((kind for signature, kind in _SIGNATURES.items() if re.match(signature, start, re.DOTALL)), None)
