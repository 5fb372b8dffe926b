"""Results in the files that laboratories deliver to software: JSON, XML, FHIR and HL7 v2."""

from ohmyvet.vet.reading.structured.export import read_export

__all__ = ["read_export"]
