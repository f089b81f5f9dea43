"""English closed word classes, in their normal forms."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


BE = _words("be am is are was were been being")
AUXILIARIES = BE | _words(
    "have has had having do does did will would shall should can could may might must 's"
)
DETERMINERS = _words("a an the this that these those some any each every another such")
PRONOUNS = _words(
    "i me my mine myself you your yours yourself he him his himself she her hers herself it its "
    "itself we us our ours ourselves they them their theirs themselves there who whom whose which "
    "what"
)
PREPOSITIONS = _words(
    "of in on at to from by with for into onto about as over under above below between among "
    "through during before after against across along around near behind beside within without "
    "toward towards upon up down off out per via than since until till inside outside"
)
COORDINATORS = _words("and or nor & plus")
SUBORDINATORS = _words(
    "if because unless although though while whereas when whenever where whether so then but "
    "how why however therefore"
)
NEGATORS = _words("not no never without none nobody nothing nowhere neither")
FUNCTION_WORDS = (
    AUXILIARIES
    | DETERMINERS
    | PRONOUNS
    | PREPOSITIONS
    | COORDINATORS
    | SUBORDINATORS
    | _words("not no also just very too please")
)

# Signs and short forms, by the word that they stand for.
SHORT_FORMS = {
    short: word
    for word, shorts in {
        "percent": "% pc pct",
        "dollar": "$ usd",
        "euro": "€ eur",
        "pound": "£ gbp lb lbs",
        "and": "&",
        "degree": "°",
        "kilogram": "kg kilo kilos",
        "milligram": "mg",
        "kilometer": "km kilometre kilometres",
        "meter": "metre metres",
        "centimeter": "cm centimetre centimetres",
        "millimeter": "mm millimetre millimetres",
        "liter": "litre litres",
        "milliliter": "ml millilitre millilitres",
        "hour": "hr hrs",
        "minute": "min mins",
        "second": "sec secs seconds",
        "foot": "ft",
        "gigabyte": "gb",
        "megabyte": "mb",
        "a": "an",
    }.items()
    for short in shorts.split()
} | {"per cent": "percent"}
