"""The words to which a signer agrees."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import StringConstraints

from paperlane.models.languages import DEFAULT_LANGUAGE, Language

ConsentText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2_000)]

CONSENT_TEXT: dict[Language, str] = {
    "en": "I have read this document. I agree to sign it electronically, and I intend my electronic signature "
    "to have the same effect as my handwritten one.",
    "es": "He leído este documento. Acepto firmarlo electrónicamente, y quiero que mi firma electrónica "
    "tenga el mismo efecto que mi firma manuscrita.",
    "fr": "J'ai lu ce document. J'accepte de le signer électroniquement, et j'entends que ma signature électronique "
    "ait le même effet que ma signature manuscrite.",
    "de": "Ich habe dieses Dokument gelesen. Ich bin damit einverstanden, es elektronisch zu unterschreiben, und will, "
    "dass meine elektronische Unterschrift dieselbe Wirkung hat wie meine handschriftliche.",
}


def consent_in(language: Language, tenants_own: Mapping[Language, str]) -> str:
    """The text for a signer. A tenant's own words are never replaced by ours, even in a language that they lack."""
    texts = tenants_own or CONSENT_TEXT
    return texts.get(language) or texts.get(DEFAULT_LANGUAGE) or texts[min(texts)]
