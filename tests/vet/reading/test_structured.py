import json

import pytest

from ohmyvet.evidence.quotes import Finder
from ohmyvet.messages.documents import Document
from ohmyvet.vet.reading.structured import read_export
from tests.vet.charts import record_of

FLAT = {"Test": "Albumin", "Result": "1.9", "Unit": "g/dL", "Range": "2.6-4.1", "Max": "9"}
NESTED = {
    "specimenCollectionDate": "2031-04-03T10:00:00Z",
    "patient": {"patientId": "7", "name": "Rex", "speciesName": "Canine"},
    "categories": [
        {
            "name": "Chemistry",
            "tests": [
                {"analyte": "80", "code": "ALB", "name": "Albumin", "result": "1.9", "low": 2.6}
                | {"high": 4.1, "criticalLow": 1, "units": "g/dL", "outOfRange": True}
            ],
        }
    ],
}
OBSERVATION = {
    "resourceType": "Observation",
    "status": "final",
    "code": {"coding": [{"code": "1751-7", "display": "Albumin [Mass/volume] in Serum or Plasma"}]},
    "subject": {"reference": "Patient/7"},
    "effectiveDateTime": "2031-04-03",
    "valueQuantity": {"value": 1.9, "unit": "g/dL", "code": "g/dL"},
    "referenceRange": [{"low": {"value": 2.6}, "high": {"value": 4.1}}],
}
SPECIES = {"url": "species", "valueCodeableConcept": {"coding": [{"display": "Dog"}]}}
PATIENT = {"resourceType": "Patient", "id": "7", "extension": [{"extension": [SPECIES]}]}
BUNDLE = {"resourceType": "Bundle", "entry": [{"resource": PATIENT}, {"resource": OBSERVATION}]}
HEADER = "MSH|^~\\&|AN|LAB|||20310403||ORU^R01|1|P|2.3.1\n"
DESCRIBED = {
    "nested JSON": json.dumps(NESTED, indent=2),
    "pasted": f"```json\n// Rex\n{json.dumps(NESTED, indent=2)}\n```",
    "one line": json.dumps([NESTED]),
    "FHIR": json.dumps(BUNDLE, indent=1),
    "XML elements": """<?xml version="1.0" encoding="ISO-8859-1"?>
<LabReport><Clinic><Name>Clínica Ñu</Name></Clinic><Accession><Header>
<TimeStamp Type="Order Received DateTime" Value="2031-04-03" />
<Pet><Name>Rex</Name><Species Ext-ID="C">Canine</Species></Pet></Header>
<UnitCode><Name>Chemistry µ</Name><TestCode Abnormal="L" Status="F"><Name>Albumin</Name>
<Value>1.9</Value><Units><![CDATA[g/dL]]></Units><Range>2.6-4.1</Range></TestCode>
</UnitCode></Accession></LabReport>""",
    "XML attributes": """<message><result><patient patient_id="7" patient_species="CANINE"/>
<run_dt>2031-04-03 10:00</run_dt><results><assay_result assay_name="Albumin">
<result_value>1.9</result_value><result_value_uom_cd>g/dL</result_value_uom_cd>
<assay_reference_range><critical_low>1</critical_low><low>2.6</low><high>4.1</high>
</assay_reference_range><result_qualifier>=</result_qualifier></assay_result></results>
</result></message>""",
    "HL7": f"{HEADER}PID|1||7||Rex{'|' * 30}Canine\nOBR|1||1|Chem|||20310403101500\n"
    "OBX|1|NM|1751-7^Albumin^LN||1.9|g/dL|2.6-4.1|L|||F",
}
LAYOUTS = DESCRIBED | {
    "flat": json.dumps(FLAT),
    "JSON Lines": f'{{"Species": "Feline"}}\n{json.dumps(FLAT)}\n',
    "keyed": '{"Albumin": {"value": 1.9, "unit": "g/dL", "range": {"min": 2.6, "max": 4.1}}}',
    "limits": "<Items><Item><AnalyteName>Albumin</AnalyteName><Result>1.9</Result><Units>g/dL"
    "</Units><LowRange>2.6</LowRange><HighRange>4.1</HighRange></Item></Items>",
    "FHIR XML": '<Observation xmlns="urn:fhir"><code><text value="Albumin"/></code><valueQuantity>'
    '<value value="1.9"/><unit value="g/dL"/></valueQuantity><referenceRange><low>'
    '<value value="2.6"/></low><high><value value="4.1"/></high></referenceRange></Observation>',
    "bare segment": "OBX|1|ST|Albumin^||1.9|g/dL|2.6 - 4.1|L|||F",
}


def rows(data):
    return read_export(data if isinstance(data, str) else json.dumps(data)).rows


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_result_is_read_by_its_structure_and_cited_in_the_file(layout):
    export = read_export(LAYOUTS[layout])
    (row,) = export.rows
    assert (row.name, row.value.text, row.unit) == ("Albumin", "1.9", "g/dL")
    assert [each.text.replace(" ", "") for each in row.ranges] == ["2.6-4.1"]
    assert not export.unread
    assert not export.prose.strip()
    citation = Finder([Document(name="export", text=LAYOUTS[layout])]).find(row.quote)
    assert row.line <= citation.line <= citation.last_line <= row.last_line
    assert "1.9" in citation.quote


@pytest.mark.parametrize("layout", DESCRIBED)
def test_a_result_takes_its_patient_and_date_from_around_it(layout):
    export = read_export(DESCRIBED[layout])
    assert export.rows[0].when == "2031-04-03"
    assert export.rows[0].patient in ("Rex", "Rex (7)", "7")
    assert export.signalment.lower() in ("species: canine", "species: dog")


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "app", "version": "1.2", "dependencies": {"k": "3.1"}}',
        '[{"name": "volume", "value": 5, "range": "0-10"}, {"name": "K", "value": 3}]',
        '{"LabTests": [{"CodeID": 12, "DisplayName": "T4"}]}',
        '<settings><item name="timeout" value="30" unit="s"/></settings>',
        "[]",
    ],
)
def test_a_file_with_no_result_gives_no_rows(text):
    export = read_export(text)
    assert (export.rows, export.unread) == ((), ())


@pytest.mark.parametrize("text", ["ALT 240 10-120", "[1] Dog", "<5 years", "<p>ALT 9</p>", ""])
def test_other_text_is_left_to_the_line_reader(text):
    assert read_export(text) is None


def test_an_analysers_settings_are_no_results():
    text = (
        f"{HEADER}OBX|1|IS|02001^Take Mode^99MRC||A||||||F\nOBX|2|NM|30525-0^Age^LN||4|yr|||||F\n"
        "OBX|3|NM|777-3^PLT^LN||92|10^9/L|200-500|L~A|||F\nOBX|4|ED|1^WBC Histogram||^Image^AAAA"
    )
    (row,) = rows(text)
    assert (row.name, row.unit, row.flag, row.line) == ("PLT", "10^9/L", "l", 4)
    assert read_export(text).signalment == "Age: 4 yr"


@pytest.mark.parametrize(
    "data",
    [
        [NESTED, NESTED | {"patient": {"patientId": "8", "name": "Rex"}}],
        [FLAT | {"PetName": "Rex"}, FLAT | {"PetName": "Mia"}],
        [OBSERVATION, OBSERVATION | {"subject": {"reference": "Patient/8"}}],
        HEADER + "".join(f"PID|1||{n}\nOBX|1|NM|ALT||90|U/L|10-120\n" for n in (7, 8)),
        "<r>{}</r>".format(
            "".join(f'<pet id="{n}"/><t name="ALT" value="90" unit="U/L"/>' for n in (7, 8))
        ),
    ],
)
def test_two_patients_are_told_apart(data):
    assert len({row.patient for row in rows(data)}) == 2


def test_a_panels_name_gives_the_specimen():
    (row,) = rows({"name": "Urinalysis", "items": [{"name": "Glucose", "value": "3+"}]})
    assert row.specimen == "urine"


def test_a_comparator_is_kept_and_a_withdrawn_result_is_doubted():
    quantity = {"value": 1, "comparator": "<", "unit": "g/dL"}
    (row,) = rows(OBSERVATION | {"valueQuantity": quantity, "status": "entered-in-error"})
    assert row.value.text == "<1"
    assert "withdraws" in row.doubt


def test_notes_stay_as_prose_where_they_stand():
    text = json.dumps({"History": "Vomiting", "Results": [FLAT | {"Comments": "Lipemic sample"}]})
    prose = read_export(text).prose
    assert prose.split() == ["Vomiting.", "Lipemic", "sample."]
    assert prose.index("Lipemic") == text.index("Lipemic")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (json.dumps([FLAT, FLAT])[:-9], "damaged or cut short"),
        ("<a><b></a>", "damaged or cut short"),
        ('{"a":' * 5000 + "1" + "}" * 5000, "nested"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        ('{"glucose": 510}', '"glucose": 510'),
        ('{"prueba": "Albumin", "cifra": 1.9}', "Albumin"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_listed(text, told):
    export = read_export(text)
    assert export.rows == ()
    assert told in export.unread[0][1]


@pytest.mark.parametrize("name", ["APTT, NORTH LAB", "CLOT:"])
def test_a_lone_test_with_an_unfamiliar_name_is_a_result_in_hl7(name):
    [result] = record_of(f"OBX|1|ST|^{name}||52|SECONDS|28.0-44.0||||F").results
    assert (result.value, result.status) == (52, "high")
