"""Takes the camera's metadata out of the pictures that a PDF already holds."""

from __future__ import annotations

from collections.abc import Iterable

import pikepdf

from paperlane.documents.metadata import jpeg2000_without_metadata, jpeg_without_metadata
from paperlane.documents.pdf.filters import JPEG, JPEG_2000, decoded, filters_of

_CLEANERS = {JPEG: jpeg_without_metadata, JPEG_2000: jpeg2000_without_metadata}
_PICTURE_KEYS = ("/Metadata", "/PieceInfo")
"""Where layout programs keep a placed photo's XMP, and their own data about it."""
_CAMERA_NAMESPACES = (
    "http://ns.adobe.com/exif/",
    "http://ns.adobe.com/tiff/",
    "http://ns.adobe.com/photoshop/",
    "http://ns.adobe.com/xap/1.0/g/img/",  # Thumbnails.
    "http://cipa.jp/exif/",
    "http://iptc.org/std/",
)


def remove_picture_metadata(pdf: pikepdf.Pdf) -> bool:
    """Cleans the open PDF without recompressing a picture. Returns whether there was anything to remove."""
    return clean_streams(item for item in pdf.objects if isinstance(item, pikepdf.Stream))


def clean_streams(streams: Iterable[pikepdf.Stream]) -> bool:
    """Cleans a PDF whose streams are listed already, since listing a tagged file's objects is slow."""
    changed = False
    for item in streams:
        if item.get("/Subtype") == "/XML":
            changed |= _clean_xmp(item)
        elif "/Width" in item:  # A page's thumbnail is a picture too, and need not have a subtype.
            changed |= _clean_entries(item)
            changed |= _clean_data(item)
    return changed


def _clean_entries(picture: pikepdf.Stream) -> bool:
    found = [key for key in _PICTURE_KEYS if key in picture]
    for key in found:
        del picture[key]
    return bool(found)


def _clean_data(picture: pikepdf.Stream) -> bool:
    chain = filters_of(picture)
    if not chain or chain[-1].name not in _CLEANERS:
        return False
    *outer, codec = chain
    data = decoded(picture, outer)
    cleaned = _CLEANERS[codec.name](data)
    if cleaned == data:
        return False
    parameters = pikepdf.Dictionary(codec.parameters) if codec.parameters else None
    picture.write(cleaned, filter=pikepdf.Name(codec.name), decode_parms=parameters)
    return True


def _clean_xmp(stream: pikepdf.Stream) -> bool:
    """A photo that is saved as a PDF leaves its EXIF in the document's XMP. The title and PDF/A claim stay."""
    xmp = decoded(stream, filters_of(stream))
    if not any(namespace.encode() in xmp for namespace in _CAMERA_NAMESPACES):
        return False
    from lxml import etree  # Slow to load, and few files need it.

    parser = etree.XMLParser(recover=True, resolve_entities=False)
    root = etree.fromstring(xmp, parser)
    if root is None:
        stream.write(b"")
        return True
    # lxml spells a name as {namespace}name.
    prefixes = tuple("{" + namespace for namespace in _CAMERA_NAMESPACES)
    names = {name for element in root.iter(etree.Element) for name in (element.tag, *element.attrib)}
    private = [name for name in names if name.startswith(prefixes)]
    if not private:
        return False
    etree.strip_elements(root, *private)
    etree.strip_attributes(root, *private)
    stream.write(etree.tostring(root.getroottree(), encoding="utf-8"))
    return True
