"""What a record states about its patient: species, sex and age."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern
from ohmyvet.vet.knowledge.terms import Species
from ohmyvet.vet.reading.grammar.vocabulary import COUNTS, any_of

Sex = Literal["male", "female"]

_DOG = r"canin[eoa]|dog|puppy|bitch|perr[oa]|c[aã]o|cadela|chien(?:ne)?|hund|hündin"
_CAT = r"felin[eoa]|cat|kitten|gat[oa]|chatte|katze|kater"
_DOG_BREEDS = (
    r"labrador|retriever|terrier|spaniel|shepherd|poodle|collie|beagle|dachshund|schnauzer|boxer"
    r"|akita|corgi|mastiff|pointer|setter|pinscher|pomeranian|bichon|weimaraner|whippet|samoyed"
    r"|dalmatian|newfoundland|malinois|malamute|shar[ -]pei|pit ?bull|sheepdog|yorkie|westie|gsd"
    r"|bulldog|rottweiler|doberman+|chihuahua|husky|(?:grey)?hound|pug|maltese|shih tzu|great dane"
)
_CAT_BREEDS = (
    r"dsh|dlh|dmh|(?:domestic|british) (?:short|long|medium)[ -]?hair(?:ed)?|siamese|persian"
    r"|maine coon|ragdoll|burmese|abyssinian|bengal|birman|sphynx"
)
_ANIMAL = lazy_pattern(rf"\b(?:({_DOG}|{_DOG_BREEDS})|{_CAT}|{_CAT_BREEDS})\b", re.IGNORECASE)
_OTHER_SPECIES = {
    "horse": r"horse|equine|pony|mare|gelding|stallion|foal|colt|filly|thoroughbred|caballo|pferd",
    "donkey": r"donkey|mule",
    "cow": r"cow|cattle|bovine|calf|heifer|steer|holstein",
    "sheep": r"sheep|ovine|ewe|lamb|ram",
    "goat": r"goat|caprine",
    "guinea pig": r"guinea[ -]pig|cavy",
    "pig": r"pig|piglet|porcine|swine|sow",
    "camelid": r"alpaca|llama|camel(?:id)?",
    "rabbit": r"rabbit|lagomorph|leporine|lapine?",
    "ferret": r"ferret|mustelid",
    "rodent": r"rodent|rat|mouse|hamster|gerbil|chinchilla|degu",
    "hedgehog": r"hedgehog",
    "bird": r"bird|avian|parrot|macaw|cockat(?:oo|iel)|budg(?:ie|erigar)|african grey|chicken|hen",
    "reptile": r"reptile|tortoise|turtle|snake|python|lizard|iguana|gecko|bearded dragon",
    "primate": r"primate|monkey|macaque|human",
}
_OTHER_ANIMALS = lazy_pattern(rf"\b(?:{'|'.join(_OTHER_SPECIES.values())})\b", re.IGNORECASE)
_NAMED_SPECIES = lazy_pattern(
    r"\bspecies\**[:=,;|\t][ \t*\"]{0,20}([a-z]{3,20}(?: [a-z]{3,20})?)\b(?! ?:)", re.IGNORECASE
)
_NO_SPECIES = lazy_pattern(
    r"unk|not|non|other|un[sr]|breed|sex|age|name|patient|gender|weight|test|analyte|date|can|fel",
    re.IGNORECASE,
)
_SEPARATOR = r"[\s:=,;|*\"]{1,40}+"
_SEX = lazy_pattern(
    r"\b(?:(?P<female>female|bitch|hembra|f[eê]mea|femelle|weiblich|(?-i:FS|FN|SF|FI|FE|F/[SNI]))"
    r"|male|macho|m[aâ]le|männlich|(?-i:MN|MC|NM|CM|MI|ME|M/[NCI]))\b(?! \d{5})",
    re.IGNORECASE,
)
_NEUTERED = lazy_pattern(
    r"\b(?:(?P<intact>intact|entire|un(?:spayed|neutered)|not (?:spayed|neutered|castrated)"
    r"|(?-i:[FM]/?[IE]))|spayed|neutered|desexed|castra(?:ted|d[oa])|kastriert"
    r"|(?-i:F/?[SN]|M/?[NC]|SF|NM|CM))\b",
    re.IGNORECASE,
)
_AGE_UNITS = {"y": 1, "a": 1, "j": 1, "m": 12, "w": 52}
_SPAN = rf"(?<![\d.,])(\d{{1,2}}(?:[.,]\d{{1,2}})?|\b{any_of(COUNTS)})(?: ?½)?[-‐‑–]? ?"
_AGE = lazy_pattern(
    rf"\b(?:aged?|edad|idade|alter){_SEPARATOR}{_SPAN}(y|a[nñ]|j|m|w|(?![\w/.-]))"
    rf"|{_SPAN}(?:(y|m|w)(?:ears?|rs?|onths?|os?|eeks?|ks?)(?:[-‐‑– ]{{1,2}}old| of age)\b"
    r"|(y)(?:/o|\.o\.|o\b))",
    re.IGNORECASE,
)
# An item of a signalment, as against "vomiting for 2 weeks".
_AGE_ITEM = lazy_pattern(
    rf"(?:^|[,.:;|(*\t] ?){_SPAN}(y|a|m|w)(?:ears?|rs?|[nñ]os|onths?|os?|eeks?|ks?)?"
    r"(?= ?[,;|)]|\.?$|\. | \d\d? ?m| (?:male|female|spayed|neutered|(?-i:[FM][SNCIE])\b))",
    re.IGNORECASE,
)
_SPECIES_FIELD = lazy_pattern(
    rf"\b(?:species|esp[eé]cie|espèce|tierart|breed|raza|raça)(?:/breed)?{_SEPARATOR}",
    re.IGNORECASE,
)
_SEX_FIELD = lazy_pattern(rf"\b(?:sex[oe]?|gender|geschlecht){_SEPARATOR}", re.IGNORECASE)
_PATIENT_FIELD = lazy_pattern(r"\W{0,5}(?:patient|signalment|pet|animal|paciente)\b", re.IGNORECASE)
_OTHER_ANIMAL = lazy_pattern(
    r"\b(?:another|other|second|housemate|household|neighbou?r\w*|lives? with|living with|shares?"
    r"|also (?:has|have|owns?|keeps?)|(?:bitten|attacked|chased) by|fight|contact|littermates?"
    r"|sibling|mother|dam|sire|mated|bred|donor|owner's|family's)\b",
    re.IGNORECASE,
)
# "He chased a female cat" describes another animal; "Mia is a female cat" does not.
_AS_OBJECT = lazy_pattern(
    r"\b(?!(?:is|was|in|of|referring|examined)\b)[a-z]+ (?:an?|the|his|her|their) (?:\w+ ){0,2}$",
    re.IGNORECASE,
)
# "Canine" also names tests, teeth and reference ranges, and "cat" names food.
_NOT_THE_PATIENT = lazy_pattern(
    r"(?::? ?[<>(]?\d+(?:[.,]\d+)? ?(?:-|–|a |to )| (?:food|litter|bite|flap|park|tooth|teeth|ref"
    r"|range|pancrea|tsh|tli|leuk|immuno|corona|parvo|distemper|tick|and|or|&|clinic|hospital))",
    re.IGNORECASE,
)
# Most lines of a report are a name, a value and a range, and need no closer look.
_RESULT_ROW = lazy_pattern(
    r"[^\d:,;.]{1,40}[,;]?\d[\d.]*+[\s,;]++(?:[^\s,;]{1,12}[\s,;]++)?[\d.]++ ?[-–] ?\d[^:]{0,30}$"
)
_MAX_CLAUSE_CHARS = 300


class Statement(NamedTuple):
    """A clause that describes the patient."""

    quote: str
    species: Species | None
    sex: Sex | None
    neutered: bool | None
    age_years: float | None


def species_named(text: str) -> Species | None:
    found = _ANIMAL.search(text)
    return None if found is None else "dog" if found[1] else "cat"


def other_species_named(text: str) -> str | None:
    found = _OTHER_ANIMALS.search(text)
    named = (
        name
        for name, words in _OTHER_SPECIES.items()
        if found and re.fullmatch(words, found[0], re.I)
    )
    return next(named, None)


def other_species(text: str, stated: Sequence[Statement]) -> str | None:
    """Return the patient's species if it is neither dog nor cat. A rabbit that was eaten is not."""
    named = _NAMED_SPECIES.findall(text) if "species" in text.lower() else None
    if any(map(species_named, named or ())):
        return None
    if named is None and any(each.species for each in stated):
        return None
    if not named and not _OTHER_ANIMALS.search(text):
        return None
    lines = text.split("\n")
    joined = [_with_values(*pair) for pair in zip(lines, [*lines[1:], ""], strict=True)]
    fields = [field[1] for line in joined for field in _NAMED_SPECIES.finditer(line)]
    if any(map(species_named, fields)):
        return None
    if labelled := next(filter(None, map(other_species_named, fields)), None):
        return labelled
    if any(each.species for each in stated):
        return None
    for clause in re.split(r"(?<=[a-z]{3}\.) |\n", text):
        clause = about_the_patient(clause.strip()[:_MAX_CLAUSE_CHARS])
        found = _OTHER_ANIMALS.search(clause)
        if found and not _ANIMAL.search(clause) and _is_subject(clause, found):
            return other_species_named(found[0])
    unknown = (field for field in fields if not _NO_SPECIES.match(field))
    return None if passing_species(text) else next((field.lower() for field in unknown), None)


def describes_animal(text: str) -> bool:
    """Whether words that stand where a name might are a species, a breed or a sex."""
    return bool(_ANIMAL.search(text) or _SEX.search(text) or _NEUTERED.search(text))


def _is_subject(clause: str, animal: re.Match[str]) -> bool:
    before, after = clause[: animal.start()], clause[animal.end() :]
    if _NOT_THE_PATIENT.match(after) or re.match(r" (?:bait|poison|diet|and|meat|based)", after):
        return False
    if re.search(
        r"(?i)\b(?:ate|eat\w*|fed|diet|caught|kick\w*|by|with|on|of raw|hunt\w*)\b", before
    ):
        return False
    described = _AGE.search(clause) or _AGE_ITEM.search(clause) or _SEX.search(clause)
    opens = re.fullmatch(r"\W*(?:(?:the|this|an?) )?", before, re.IGNORECASE)
    is_named = opens and re.match(r"[,.]|$| (?:was|is|has|had|presented)\b", after)
    return bool(described or is_named or _SPECIES_FIELD.search(before))


def about_the_patient(clause: str) -> str:
    """The clause up to where it turns to another animal."""
    other = _OTHER_ANIMAL.search(clause)
    return clause[: other.start()] if other else clause


def statements(text: str) -> Iterator[Statement]:
    """Labelled fields and signalments. A passing mention of an animal is neither."""
    lines = text.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if _RESULT_ROW.match(line):
            continue
        for clause in re.split(r"(?<=[a-z]{3}\.) ", _with_values(line, following)):
            clause = clause.strip()[:_MAX_CLAUSE_CHARS]
            labelled = _SPECIES_FIELD.search(clause) or _SEX_FIELD.search(clause)
            for found in _described(clause if labelled else about_the_patient(clause)):
                yield found if found.quote in line else found._replace(quote=following.strip())


def passing_species(text: str) -> Species | None:
    """The species of a record with no signalment, if it speaks of only one."""
    named = {
        species_named(found[0])
        for found in _ANIMAL.finditer(text)
        if not _NOT_THE_PATIENT.match(text, found.end(), found.end() + 30)
        and not _OTHER_ANIMAL.search(text, max(0, found.start() - 40), found.start())
    }
    return named.pop() if len(named) == 1 else None


def _with_values(line: str, following: str) -> str:
    """A line of headings such as `Species,Sex,Age` joined, cell by cell, to the line under it."""
    if len(line) > _MAX_CLAUSE_CHARS or not re.search(r"(?i)\b(?:species|sex)\b", line):
        return line
    if _ANIMAL.search(line) or _SEX.search(line) or _SPECIES_FIELD.search(following):
        return line
    if not (describes_animal(following) or _OTHER_ANIMALS.search(following)):
        return line
    headings, cells = (re.split(r"[,;\t|]| {2,}", each.strip()) for each in (line, following))
    if len(headings) != len(cells):
        return line
    return "  ".join(f"{heading}: {cell}" for heading, cell in zip(headings, cells, strict=True))


def _described(clause: str) -> Iterator[Statement]:
    age = _AGE.search(clause)
    sex = _SEX.search(clause)
    animals = [
        found
        for found in _ANIMAL.finditer(clause)
        if not _NOT_THE_PATIENT.match(clause, found.end())
    ]
    aged = age or (_AGE_ITEM.search(clause) if animals or sex else None)
    marks = [found.start() for found in (aged, sex, *animals[:1]) if found]
    described = len(marks) > 1 and not _AS_OBJECT.search(clause[: min(marks)])
    signalment = described or _PATIENT_FIELD.match(clause) is not None
    fields = [
        species
        for field in _SPECIES_FIELD.finditer(clause)
        if (species := species_named(" ".join(clause[field.end() :].split()[:3])))
    ]
    named = species_named(animals[0][0]) if animals and signalment else None
    sex_field = _SEX_FIELD.search(clause)
    stated: Sex | None = None
    if sex_field and (letter := re.match(r"[FM]\b", clause[sex_field.end() :])):
        stated = "female" if letter[0] == "F" else "male"
    elif sex and (sex_field or signalment):
        stated = "female" if sex["female"] else "male"
    neuter = _NEUTERED.search(clause) if stated or sex_field or signalment else None
    neutered = neuter["intact"] is None if neuter else None
    years = _years(age or (_AGE_ITEM.search(clause) if signalment or stated else None))
    for each in dict.fromkeys(fields) if fields else [named]:
        if each or stated or neutered is not None or years is not None:
            yield Statement(clause, each, stated, neutered, years)


def _years(age: re.Match[str] | None) -> float | None:
    if age is None:
        return None
    number, unit, *_ = (*filter(None, age.groups()), "y")
    count = float(number.replace(",", ".")) if number[0].isdigit() else COUNTS.index(number.lower())
    return round(count / _AGE_UNITS[unit[0].lower()], 2)
