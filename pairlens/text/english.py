"""All the lists and tables of English words, in their normal forms unless capitals matter."""

from functools import cache
from pathlib import Path

from pairlens.text.language import Language


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def _by_meaning(phrases: dict[str, str]) -> dict[str, str]:
    return {own: meaning for meaning, listed in phrases.items() for own in listed.split(",")}


class English(Language):
    has_grammar = True

    # --- Closed word classes ---

    BE = _words("be am is are was were been being")
    AUXILIARIES = BE | _words(
        "have has had having do does did will would shall should can could may might must 's"
    )
    DETERMINERS = _words("a an the this that these those some any each every another such")
    ARTICLES = _words("a the")
    NEVER_LAST = _words("an the of than within until into per")
    PRONOUNS = _words(
        "i me my mine myself you your yours yourself he him his himself she her hers herself it "
        "its itself we us our ours ourselves they them their theirs themselves there who whom "
        "whose which what"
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
    AND_WORDS, OR_WORDS = _words("and &"), _words("or")
    FUNCTION_WORDS = (
        AUXILIARIES
        | DETERMINERS
        | PRONOUNS
        | PREPOSITIONS
        | COORDINATORS
        | SUBORDINATORS
        | _words("not no also just very too please")
    )

    NEVER_AFTER_ARTICLE = FUNCTION_WORDS - _words("very can will inside outside")
    # These prepositions cannot stand without an object.
    BINDING = _words("of with from into at than")

    # --- Spellings and inflections ---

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
    CONTRACTIONS = {"n't": "not", "nt": "not", "ca": "can", "wo": "will", "sha": "shall"}
    CONTRACTIONS |= {"'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'m": "am"}
    # In capitals these are acronyms, and no contractions or function words.
    NOT_CONTRACTIONS = _words("CA NT")
    NOT_FUNCTION_WORDS = _words("IT US WHO")
    # WordNet's suffix rules for nouns, verbs and adjectives, each as `ending:replacement`.
    INFLECTIONS = {
        "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
        "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
        "a": "er: est: er:e est:e",
    }

    # A word that the dictionary lacks is no typo if it is one of these and a known word.
    WORD_PREFIXES = "un re pre post non de sub mis over under anti multi auto co hyper hypo".split()
    # Abbreviations that agree with a word only where the other text has that word in their place.
    ABBREVIATED = {
        short: frozenset(words.split(","))
        for short, _, words in (
            entry.partition(":")
            for entry in (
                "st:street,saint ave:avenue rd:road blvd:boulevard dr:drive,doctor ln:lane "
                "pl:place sq:square hwy:highway apt:apartment ste:suite fl:floor rm:room mt:mount "
                "ft:fort inc:incorporated ltd:limited co:company corp:corporation bros:brothers "
                "no:number prof:professor mr:mister jr:junior sr:senior vs:versus n:north s:south "
                "e:east w:west v:version yr:year mo:month wk:week oz:ounce mi:mile tsp:teaspoon "
                "tbsp:tablespoon app:application db:database pls:please plz:please thx:thanks "
                "doc:document,documentation lab:laboratory max:maximum min:minimum ref:reference "
                "temp:temperature,temporary dev:development,developer admin:administrator "
                "auth:authentication repo:repository env:environment math:mathematics u:you "
                "ct:court"
            ).split()
        )
    }
    SIGN_WORDS = {"positive": "+", "plus": "+", "negative": "−", "minus": "−"}
    # Patterns of British spelling, each with the American. Only synonyms are respelt by them.
    SPELLING_VARIANTS = dict(
        rule.split(":")
        for rule in (
            "ou(?=[rl]):o re(?=s?$):er (?<=[iy])s(?=[eia]):z ll:l [ao]e:e (?<=en)c(?=e):s "
            "ogue:og mme:m dgem:dgm grey:gray tyre:tire cheque:check inium:inum elery:elry "
            "pyj:paj scep:skep plough:plow practiz:practic cosy:cozy disc:disk"
        ).split()
    )
    # An initialism may leave these out.
    MINOR_WORDS = _words("of and the for on in & -")

    # --- Markup ---
    # After one of these, "[3]" is a value and no citation mark, unless it is of both kinds.
    NOUNS_BEFORE_VALUES = _words(
        "list array interval range vector tuple set index return returns print prints output "
        "outputs"
    )
    BEFORE_BRACKETED_VALUES = (BE | PREPOSITIONS | COORDINATORS | NOUNS_BEFORE_VALUES) | _words(
        "= : , + ( [ ] the a equals gives becomes get"
    )
    CITING_WORDS = _words("in to from per by on ,")

    # --- Language identification ---

    _IN_OTHER_LANGUAGES = (
        "a am an are as at but by do for had has have he her i in is me mine my no of on or over"
    )
    # Function words that are not common in other languages.
    DISTINCTLY_ENGLISH = FUNCTION_WORDS - {
        *_IN_OTHER_LANGUAGES.split(),
        "per",
        "so",
        "to",
        "us",
        "via",
        "was",
        "we",
        "will",
    }
    NAME_PARTICLES = _words("al bin da das de del della der di dos du el la le van von y")

    # --- Numbers and units ---

    UNDER_TWENTY = (
        "zero one two three four five six seven eight nine ten eleven twelve thirteen "
        "fourteen fifteen sixteen seventeen eighteen nineteen"
    ).split()
    TENS = ("twenty thirty forty fifty sixty seventy eighty ninety").split()
    ORDINALS = (
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
        "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth "
        "twentieth"
    ).split()
    NUMBER_VALUES = {
        **{word: value for value, word in enumerate(UNDER_TWENTY)},
        **{word: 20 + 10 * value for value, word in enumerate(TENS)},
        **{word: 1 + value for value, word in enumerate(ORDINALS)},
        **{"thirtieth": 30, "half": 0.5, "twice": 2, "thrice": 3},
    }
    MULTIPLIERS = {"dozen": 12, "hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9}
    MULTIPLIERS |= {
        "trillion": 1e12,
        "k": 1e3,
        "m": 1e6,
        "mn": 1e6,
        "mln": 1e6,
        "b": 1e9,
        "bn": 1e9,
        "bln": 1e9,
    }
    FRACTIONS = {
        "half": 2,
        "third": 3,
        "quarter": 4,
        "fourth": 4,
        "fifth": 5,
        "eighth": 8,
        "tenth": 10,
    }
    # After one of these, 3.10 is not 3.1.
    VERSION_WORDS = _words(
        "v version versions release upgrade upgraded downgrade update pin pinned install bump "
        "build patch firmware section chapter clause figure table rule"
    )
    VERSION_NAMES = _words("version release")
    RATE_WORDS = _words("per each every / ÷") | {"for each", "for every"}
    BATCH_WORDS = _words("dozen hundred thousand million billion")
    RATE_ADVERBS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month"}
    RATE_ADVERBS |= dict.fromkeys(("yearly", "annually"), "year")
    REPETITIONS, TIMES = _words("once thrice twice"), "times"
    # After one of these, a number or a date is a bound, with which another may well agree.
    BOUNDS = _words("than over under least most before after since until by within above below up")
    APPROXIMATORS = _words("about around nearly almost roughly approximately some over than ~")
    # The words around a number that change its value.
    BOUNDS_BEFORE = _by_meaning(
        {
            "<": "less than,fewer than,under,below,younger than,shorter than,before,earlier than",
            "≤": "up to,at most,within,no more than,not more than,no later than,maximum of,maximum,"
            "max,until,capped at,limit of,limit is,limited to,not exceed,no longer than",
            "≥": "at least,no less than,no fewer than,not less than,minimum of,minimum,no earlier "
            "than,starting at,starts at,start at",
            ">": "more than,over,above,greater than,older than,longer than,beyond,exceeding,"
            "exceeds,exceed,after,later than,in excess of,higher than",
        }
    )
    BOUNDS_AFTER = _by_meaning(
        {
            "≤": "or less,or fewer,or under,and under,or below,and below,or younger,or earlier,"
            "maximum,limit,window",
            "≥": "or more,or over,and over,or above,and above,and up,or older,and older,or longer,"
            "or higher,or later,minimum",
        }
    )
    ROUGHLY = _words("about around nearly almost roughly approximately approx. some circa") | {
        "just over",
        "just under",
        "close to",
        "a little over",
        "a little under",
    }
    MINUS_WORDS, BELOW_ZERO = _words("minus negative"), frozenset({"below zero", "below freezing"})
    AND_A_HALF, BETWEEN = frozenset({"and a half"}), _words("between")
    RANGE_WORDS = _words("to through thru until till")
    INDEFINITE_ARTICLES = _words("a an")
    # These may stand between a number and its unit.
    UNIT_QUALIFIERS = _words(
        "business working calendar consecutive more extra additional full whole"
    )
    # Names of units that Unicode's data lacks, each with the names that it has.
    UNIT_ALIASES = {
        alias: meant
        for meant, aliases in {
            "hour": "hrs,h",
            "minute": "mins",
            "second": "secs",
            "month": "mo,mos",
            "lb": "lbs",
            "kg": "kilo,kilos,kgs",
            "microgram": "mcg,ug",
            "km/h": "kmh,kph,kmph",
            "tonne": "metric tons,ton,tons",
            "%": "pct,per cent,pc,％,percentage points,percentage point",
            "°C": "℃,° C,ºC,degrees C,Celsius,degrees centigrade",
            "°F": "℉,° F,ºF,degrees F,Fahrenheit",
            "°C,°F": "°,degree,degrees,Grad,度",
            "kcal": "calorie,calories",
            "inch": "in.",
            "$": "bucks",
        }.items()
        for alias in aliases.split(",")
    }
    CURRENCY_SIGNS = {"$": "dollars", "£": "pounds"}
    HUNDREDTHS = {"cent": "$€", "cents": "$€", "¢": "$", "pence": "£"}
    # With no space before it, a letter is one of these units.
    ATTACHED_UNITS = {"m": "meter minute", "d": "day", "p": "£", "in": "inch", "C": "°C", "F": "°F"}
    # Symbols that are far more often words, or parts of a name.
    NOT_UNITS = _words("in st c dec pt N J Pa pA PA pV ALL TOP CUP TRY PEN MAD SOS BOB GEL real")
    NOT_DURATIONS = frozenset({"a second", "a stone", "a bit", "a knot", "a foot"})
    WORKING_DAY_WORDS = _words("business working")
    # These give a value without a number.
    IMPLIED_VALUES = dict.fromkeys("both double pair couple round twice".split(), "2")
    IMPLIED_VALUES |= {"annual": "1 year", "year": "1 year", "week": "1 week", "triple": "3"}
    IMPLIED_VALUES |= {"quarterly": "3 months", "tomorrow": "1 day", "yesterday": "1 day"}
    # Kinds of word that hint at a calculation's steps. A learnt model weighs them.
    CALCULATION_CUES = tuple(
        map(
            _words,
            (
                "fee plus extra additional surcharge tax vat add adds added top charge bonus tip",
                "off discount less minus deduct deducted deductible credit voucher used paid taken",
                "free first include includes included allowance excess beyond above over limit",
                "from previous prior last was ago earlier",
                "total all altogether combined together overall of",
                "save saving savings cheaper more difference than extra gap longer higher lower",
                "left remaining remain remains back refund balance short",
                "grew growth rose increase increased fell drop decrease change up down",
                "each per average mean split",
                "before earlier by latest deadline notice",
            ),
        )
    )
    # With one of these, an amount has a sign although it is written without one.
    GAIN_WORDS = _words("profit gain gained rose grew growth increase increased up surplus earned")
    LOSS_WORDS = _words("loss losses lost fell down decline decrease deficit negative dropped")
    # These open a phrase that belongs to the clause after its comma: "To stop it, run ...".
    FRONTING_WORDS = frozenset({"to", "if", "for", "when", "in", "under"})
    # A number before one of these tells the size of the answer itself.
    SIZE_WORDS = _words("word sentence")
    # A number after one of these points to a place in a text.
    POINTER_WORDS = _words(
        "passage document doc source context chunk excerpt article snippet step option tip method"
    )
    # The words of claims about tables. With the first, a value may be no cell of the row named.
    CHANGE_WORDS = _words(
        "than more less fewer extra difference gap margin by from versus vs against compared "
        "ahead behind after before next previous same instead unlike other others rest"
    )
    EXCLUDING_WORDS = _words("except excluding besides apart non")
    NARROWING_WORDS = _words("that among other remaining after before since per if when still but")
    TOTAL_WORDS = _words("total totals altogether combined together sum across all them")
    TOTAL_ROWS = _words("total totals subtotal overall average sum")
    RANKING_WORDS = _words("after behind followed next then second third fourth fifth among")
    TOP_FEW = (
        r"\b(?:top|bottom) (?:two|three|four|five|ten|\d)|\b(?:two|three|\d) (?:most|\w+est)\b"
    )
    CLAUSE_JOINT = r"; |, (?:and|but|yet|having) | while | whereas | and (?:it|its|costs|has|is) "
    THAN_ALL = r"\bthan (?:in )?(?:any|all|every|the (?:rest|others))"
    PRICE_WORDS = _words("money price cost fee rent")
    MEAN_WORDS = _words("average averaged averages mean")
    HOW_MANY, OF_ALL = r"\bhow many\b|\bnumber of\b|^there (?:are|were)\b", r"\b[Oo]f (?:\w+ )?$"
    # 1 points to a high value, -1 to a low one, and 0 to either.
    SUPERLATIVES = {"most": 1, "top": 1, "maximum": 1, "peak": 1, "peaked": 1, "least": -1}
    SUPERLATIVES |= {"best": 0, "worst": 0}
    COMPARATIVES = {"more": 1, "less": -1, "above": 1, "below": -1, "better": 0, "worse": 0}
    # An adjective as it stands before "er" and "est", with the keys or measures that it is about.
    SCALES = {
        stem: (sign, topic)
        for high, low, topic in (
            ("high larg bigg great strong", "low small few weak", ""),
            ("expensive dear prici costli", "cheap affordable", " ".join(("fare", *PRICE_WORDS))),
            ("long", "short", "length duration range distance days minutes"),
            ("slow", "quick fast", "time duration latency"),
            ("lat new recent", "earli soon", "date time"),
            ("old", "young", "age"),
            ("heavi", "light", "mass weight"),
            ("tall", "", "height"),
            ("farth furth", "near clos", "length distance"),
            ("warm hott", "cold cool", "temperature temp"),
        )
        for sign, stems in ((1, high), (-1, low))
        for stem in stems.split()
    }
    # The words of keys and captions.
    KEY_UNITS = {"c": "°C", "f": "°F", "s": "second", "pct": "%", "percentage": "%"}
    NOT_KEY_UNITS = _words("year month day week hour a pa bar century won try real")
    CURRENCY_KEY = "currency"
    SCALE_CAPTION = (
        r"(?:\bin |\(|[$€£] ?|\b(?:usd|eur|gbp) )(thousand|million|billion)s?\b"
        r"|(?:[$€£]|\b(?:usd|eur|gbp) )(m|mn|bn|k|['’]?000)s?\b"
    )

    # --- Dates and names ---

    MONTHS = (
        "january february march april may june july august september october november december"
    ).split()
    DAYS_AND_SEASONS = _words(
        "monday tuesday wednesday thursday friday saturday sunday today tomorrow yesterday "
        "spring summer autumn winter"
    )
    # Without a number, a value has one of these.
    VALUE_WORDS = _words("second minute hour day week fortnight month year decade once") | {
        *RATE_ADVERBS
    }
    WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
    RELATIVE_DAYS = ("today", "tomorrow", "yesterday")
    # Names that Unicode's data lacks. Months count from 1, and weekdays from 0.
    MONTH_ALIASES, WEEKDAY_ALIASES = {"sept": 9}, {"tues": 1, "thur": 3, "thurs": 3}
    HOUR_NAMES = {"noon": 12, "midday": 12, "midnight": 0}
    CLOCK_OFFSETS = {"half past": 30, "quarter past": 15, "quarter to": -15}
    MONTHS_THAT_ARE_VERBS, SHORT_WEEKDAYS_THAT_ARE_WORDS = (
        _words("may march mar"),
        _words("sun sat wed mon"),
    )
    TITLES = _words("mr mrs ms dr prof inc corp ltd co jr sen gov president")
    MODALS_AS_NAMES = _words("May Will")

    # --- Formulas. The patterns are matched in any letter case ---

    _TWO_TERMS = r"of (\w+) (?:and|to) (\w+)(?=$| divided by| over)"
    # Replacements, made in order, that leave only quantities, signs and `OPERATOR_WORDS`.
    FORMULA_PHRASES = (
        (r"\bthe ", ""),
        (r"^(?:(?:formula|equation|answer|it)(?: is|'s|:)|(?:you|we)(?: can| just)?|by|use) ", ""),
        (r"^to (?:find|get|calculate|work out) (\w+),? (?:you |we )?", r"\1 = "),
        (r" (?:is (?:found|calculated|given) (?:by|as)|is equal to|equals|is) ", " = "),
        (r"\bdivid(?:e|ing) ([^=]+?) by ", r"(\1) over "),
        (r"\bmultiply(?:ing)? ([^=]+?) (?:by|and|with) ", r"(\1) times "),
        (r"\bsubtract(?:ing)? ([^=]+?) from (\w+)$", r"\2 minus (\1)"),
        (r"\badd(?:ing)? (\w+) (?:and|to) (\w+)$", r"\1 plus \2"),
        (rf"\bsum {_TWO_TERMS}", r"(\1 + \2)"),
        (rf"\bproduct {_TWO_TERMS}", r"(\1 * \2)"),
        (rf"\bratio {_TWO_TERMS}", r"(\1 / \2)"),
        (rf"\bdifference {_TWO_TERMS}", r"(\1 - \2)"),
        (r"\bsquare root(?: of)?|\bsqrt", "√"),
        (r"\bsquare of (\w+)$", r"\1^2"),
        (r" to power(?: of)? ", "^"),
        (r"\bdivided by\b", "over"),
        (r"\bmultiplied (?:by|with)\b", "times"),
        (r"\b(?:a |one[ -])?(half|twice)(?: of| times)? ", r"\1 times "),
        (r"(?<![a-z])pi(?![a-z])", "π"),
    )
    OPERATOR_WORDS = _by_meaning(
        {"+": "plus", "-": "minus", "*": "times", "/": "over,per", "²": "squared", "³": "cubed"}
    )
    # Quantities, each with the letters other than its initial that may stand for it.
    QUANTITY_LETTERS = {
        word: letters
        for word, _, letters in (
            entry.partition(":")
            for entry in (
                "acceleration adjacent area base breadth:w charge:q circumference cost current:i "
                "density:ρ depth diameter displacement:sx distance:sx energy extension:x force "
                "frequency:ν gravity height hypotenuse length mass mole:n momentum:p opposite "
                "period:t perimeter power pressure price quantity radius rate resistance rise run "
                "side speed:v temperature time velocity voltage:u volume wavelength:λ weight "
                "width:b work"
            ).split()
        )
    }
    # With one of these, words that are not listed above are quantities too.
    CALCULATING = r"\b(?:divid|multipl[yi]|subtract|squared|cubed|square root|minus\b)"
    # Abbreviations, and functions that would be read as products of letters.
    NO_FORMULA = (
        r"^(?:i/o|n/a|w/o|a/c|y/n|t/f)$|(?<![a-z])(?:sin|cos|tan|log|ln|lg|exp|mod|abs|max|min)"
        r"(?![a-z]{2})"
    )
    # To such a question, an equal formula may be a wrong answer.
    ASKS_FOR_FORM = (
        r"\b(?:expand|factor|simpl|rewrit|bracket|parenthes|form\b|decimal|fraction|lowest|reduce"
        r"|multiply out|matri[xc]|vector|boolean|string)"
    )
    # A question that asks how quantities are related, and not for one of them.
    ASKS_FOR_RELATION = (
        r"^(?!.*\b(?:for|find|calculate|solve|subject|rearrange|terms of|work out|get)\b)"
        r".*\b(?:law|relat|link|connect)"
    )

    # --- Negation ---

    NEGATORS = _words(
        "not no never without none nobody noone nothing nowhere neither nor hardly scarcely"
    )
    # Words that negate too, each with the word that must follow it, if any: "failed to open".
    NEGATING_BEFORE = dict.fromkeys(_words("fail refuse unable decline neglect forget"), "to") | {
        "instead": "of",
        "rather": "than",
        "unlike": None,
        "lack": None,
    }
    # These have no scope, but say just what "not" says in the other text.
    SYNONYMS_OF_NOT = _words("absent absence fail forbid free impossible off out prohibit unable 0")
    # These may stand for a negation in the other text, or say that information is lacking.
    IMPLICIT_NEGATORS = SYNONYMS_OF_NOT | _words(
        "avoid ban bar barely block cease deny difficult disagree dislike doubt except exclude "
        "false few hard insufficient leave little miss omit only oppose prevent quit rarely "
        "refrain reject seldom silent stop unless yet"
    )
    # A negator does not negate when one of these words follows it.
    NEGATION_IDIOMS = {
        "not": {"only", "just", "until"},
        "no": {"matter", "doubt", "wonder", "problem"},
        "none": {"other"},
        "nothing": {"but"},
        "without": {"doubt", "fail", "delay"},
    }
    # What follows one of these is outside the scope of an earlier negator.
    SCOPE_ENDS = _words(
        "but however although though while whereas because so yet which until till except ; . : ( )"
    )

    # --- Opposites. More are listed in opposites.txt ---

    NEGATING_PREFIXES = ("un", "non", "in", "im", "il", "ir", "dis")
    OPPOSED_PREFIXES = [
        ("over", "under"),
        ("up", "down"),
        ("pre", "post"),
        ("hyper", "hypo"),
        ("in", "out"),
    ]
    OPPOSED_PREFIXES += [
        ("en", "de"),
        ("en", "dis"),
        ("endo", "exo"),
        ("pro", "anti"),
        ("max", "min"),
    ]
    # Verbs with an opposite that exchanges the roles: "A buys from B" is "B sells to A".
    CONVERSE_VERBS = _words(
        "buy sell lend borrow give take send receive win lose beat precede follow lead trail teach "
        "learn import export"
    )
    # Verbs that take "on" and "off".
    SWITCHING_VERBS = _words("shut switch turn")

    # --- Clauses and semantic roles ---

    CLAUSE_OPENERS = SUBORDINATORS | {
        ",",
        ":",
        "and",
        "before",
        "after",
        "until",
        "since",
        "who",
        "which",
    }
    # These order two clauses in time or as cause and effect.
    ORDERING_CONJUNCTIONS = _words("if because before after until unless when then so therefore")
    PREPOSITION_VARIANTS = {
        "into": "to",
        "onto": "to",
        "towards": "to",
        "toward": "to",
        "upon": "on",
    }
    # The tense of a clause whose verbs open with this one. A modal such as "can" has none.
    AUXILIARY_TENSES = (
        dict.fromkeys(_words("am is are 's do does have has"), "present")
        | dict.fromkeys(_words("was were did had"), "past")
        | {"will": "future"}
    )
    # What each asks for. "How do I…" and "What is the way to…" ask for one thing.
    QUESTION_WORDS = dict.fromkeys(_words("what which how"), "thing")
    QUESTION_WORDS |= {"who": "person", "where": "place", "when": "time", "why": "cause"}
    # The openings of a question about how anyone does a thing, and the one that stands for all.
    HOW_TO = (
        r"how (?:(?:do|does|can|could|should|would) (?:i|you|one|we)(?: can)?|to)\b",
        "How can I",
    )
    AS_ASKED = {"your": "my", "one's": "my", "yourself": "myself", "oneself": "myself"}
    # "Her" is left out, because it is also an object.
    POSSESSIVE_DETERMINERS = _words("his its my our their your")
    SUBJECT_PRONOUNS = {"me": "i", "him": "he", "her": "she", "us": "we", "them": "they"}
    # With one of these between them, two parties can be exchanged and the meaning stays.
    SYMMETRIC_RELATIONS = _words(
        "marry married meet equal equivalent resemble match border adjoin adjacent next near "
        "beside alongside same similar identical different differ connect connected link "
        "related versus vs vs. together between divorce opposite parallel sibling cousin "
        "friend neighbor neighbour colleague partner spouse = + well"
    )
    # To mix A with B is to mix B with A.
    JOINING_VERBS = _words(
        "mix blend combine merge mingle join unite fuse pair couple match connect "
        "link compare contrast correlate associate align alternate interchange reconcile"
    )
    # The speaker may follow one of these: "Hello, said Ann".
    SPEECH_VERBS = _words(
        "say ask reply answer respond add explain write shout cry yell scream exclaim whisper "
        "murmur mutter remark declare announce insist warn admit"
    )
    # It matters whether a negator stands before or after these: "not all", "all … not".
    PARTIAL_QUANTIFIERS = _words(
        "some someone somebody something sometimes several many much often"
    )
    SCOPED_QUANTIFIERS = PARTIAL_QUANTIFIERS | _words(
        "all every each both most everyone everybody everything everywhere always"
    )
    TOTAL_NEGATORS = _words("no none nobody noone nothing nowhere never neither")
    LIST_SEPARATORS = COORDINATORS | {",", ";", "/", "."}
    QUANTIFIERS = frozenset({"all", "every", "each", "most", "only"})
    # Words of degree: of duty, frequency, likelihood and amount. Two duplicates must share these.
    DEGREE_WORDS = _words(
        "must always usually often sometimes rarely seldom probable probably possibly only few"
    )

    # Adverbs that only stress what is said.
    INTENSIFIERS = _words("really actually exactly truly simply basically literally kindly")

    # --- Rewording ---

    # Words that a rewording may add or drop.
    FILLERS = BE | {"a", "the", "do", "does", "did", "'s", "that", "please"}
    # These come and go with a passive, a possessive or a dative.
    ROLE_MARKERS = frozenset({"by", "of", "to"})
    # An explanation does not mention a difference in these alone.
    NOT_WORTH_QUOTING = BE | {"a", "an", "the", "do", "does", "did", "that", "there"}
    # Nor does it quote these on their own. The last are what is left of contractions.
    LIGHT_WORDS = FUNCTION_WORDS - _words(
        "not no must should may might every without before after above below over under if unless "
        "because or since until inside outside against who when where why how what"
    ) | _words("s ve ll re d m")

    # --- Sentences and claims. The patterns are regular expressions, matched in any letter case ---

    # A full stop after one of these does not end a sentence.
    ABBREVIATIONS = _words(
        "mr mrs ms dr prof sr jr st mt ft vs sen rep gov gen lt col sgt capt rev inc corp ltd co "
        "approx fig al jan feb aug sept sep oct nov dec"
    )
    # The same, before a number.
    NUMBERING_ABBREVIATIONS = _words("no nos vol pp sec art mar apr jun jul")
    # Headers and keys whose values are proper names: of people, teams, places and works.
    LABELS_OF_NAMES = _words(
        "name person author artist singer actor director player driver rider manager coach winner "
        "leader candidate opponent partner team club home away guest company organization "
        "organisation manufacturer builder brand school university party city town village "
        "municipality district county province region state country location place venue stadium "
        "ground arena station airport street address circuit course song album film"
    )
    # The key of the field that names a JSON record ends in one of these, the likeliest first.
    NAMING_KEYS = ("name", "title", "label", "id")
    # A sentence that opens with one of these needs the sentence before it.
    BACK_REFERENCES = _words("he she it they his her its their this these those both")
    YES_WORDS, NO_WORDS = _words("yes yeah yep true correct"), _words("no nope false incorrect")
    # A yes or a no says nothing more with these.
    POLAR_FILLERS = (
        YES_WORDS | NO_WORDS | _words("afraid sorry unfortunately sadly indeed absolutely")
    )
    # These open a clause that adds a remark to the main one.
    ASIDE_OPENERS = (
        r", (?:which|who|whose|where|although|though|while|whereas|unlike|near|but"
        r"|an? (?=[^,]+, ))\b|[(;]"
    )
    # In "Saturn, ahead of Jupiter", what follows these is compared with the answer.
    COMPARING = (
        r"\b(?:followed by|ahead of|\w+er than|(?:more|less) \w+ than|compared (?:to|with))\b"
    )
    # The values of a field that say that it does not hold, that it is not known, and that it holds.
    FIELD_VALUES = {
        "no": _words("no false none"),
        "unknown": _words("unknown null tbd"),
        "yes": _words("yes true"),
    }
    # A sentence of just these words, one of the first kind among them, calls its neighbour false.
    FALSITY_WORDS = _words("false untrue myth misconception incorrect wrong hoax debunk fake")
    POINTING_WORDS = _words(
        "following follow next claim statement sentence rumor rumour belief report story common "
        "popular completely entirely simply fact turn prove true correct case"
    )
    # A word before a number that names a source, as in "passage 2".
    SOURCE_WORDS = _words("passage document doc source context chunk excerpt article snippet")
    SOURCE_ORDINAL = (
        rf"\bthe ({'|'.join(ORDINALS)}) (?:passage|document|source|chunk|excerpt|snippet)\b"
    )
    AS_ANSWERED = {"i": "you", "me": "you", "my": "your", "am": "are"}
    # In opening hours: words for several days, from Monday, and words for a day without hours.
    DAY_GROUPS = {"weekday": range(5), "weekend": range(5, 7), "everyday": range(7)}
    CLOSED_WORDS = _words("closed close except")
    # Where a sentence may turn from a claim to a remark or back.
    TURN = (
        r",? but |; (?:however, )?|, (?:however|although|though|so|and(?= the \w+s? do)),? "
        r"|(?<=^(?:While|Although|Though) [^,]+), "
    )
    # With one of these, a remark says that the sources lack a detail, and not the whole topic.
    DETAIL = r"\b(?:how|why|who|when|where|which|what|whether|exact|specific|detail|enough)"
    # This ends an opening: "The passage says that".
    THAT_WORDS = _words("that")
    # These open an indirect question.
    WHETHER = _words("whether if")
    # These mark a correction: "not Paris but Lyon".
    CONTRAST_WORDS = _words("but rather instead although though however unlike except")
    _GIVEN_TEXT = (
        r"(?:the|this|these|those|your) (?:provided |given |retrieved |above )?"
        r"(?:contexts?|documents?|passages?|texts?|sources?|information|articles?|search results)"
        r"(?: provided| given| above)?"
    )
    # A sentence that declines to answer.
    REFUSAL = (
        r"(?:(?:i'?m |i am )?(?:sorry|afraid)|unfortunately|i apologi[sz]e|as an ai[\w ]*)?"
        r"[, ]*(?:but )?"
        r"(?:i (?:really )?(?:do not|don'?t|cannot|can'?t|could not|couldn'?t|did not|didn'?t) "
        r"(?:know|have|answer|say|tell|find|help|provide|determine|see|understand|confirm|assist)"
        r"|i(?:'m| am| was) (?:not sure|not certain|unsure|unable|not able)"
        r"|(?:i have )?no idea|not sure"
        rf"|{_GIVEN_TEXT} (?:does not|doesn'?t|do not|don'?t) "
        r"(?:say|state|mention|contain|specify|provide|include|give|answer)"
        r"|(?:there is )?(?:no|not enough|insufficient) information)\b|n/a\W*$"
        r"|(?:i'?m |i am )?sorry\W*$"
    )
    GREETING = r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))\b(?: \w+){0,3}[,.!]"
    # How pupils decline, beyond that.
    NO_ANSWER = (
        r"(?:(?:sorry|honestly|um+|well|because)\W+)?"
        r"(?:idk|dunno|no clue|i have no clue|(?:i )?(?:do not|don'?t) (?:really )?"
        r"(?:know|no\W*$|remember|get it)|i (?:forgot|forget|give up|can'?t remember)"
        r"|no answer|not answered)\b"
        r"|(?:pass|skip)\W*$"
    )
    # The label of a list of an answer's sources.
    BIBLIOGRAPHY = r"(?:sources?|references?|citations?|learn more)(?::|$)"
    # A yes or a no in other words. The group `no` turns it round, and so does a negator.
    VERDICT = (
        r"(?:(?:so|sorry|unfortunately|sadly|(?:i'm|i am) (?:afraid|sorry)),? )?"
        r"(?:(?:(?:that|this|it|(?:the|this|that|your) (?:statement|claim|answer))(?: is|'s)"
        r"(?:n't| not)?(?: \w+ly| indeed)? (?:yes|true|correct|right|"
        r"(?P<no>no|false|untrue|incorrect|wrong)))|yes|no|not(?: quite| at all)?)"
        r"|(?:i'm|i am) afraid so|(?:absolutely|certainly|definitely|of course) not"
    )
    # "You certainly can" is a yes too.
    SHORT_REPLY = (
        r"(?:(?:so|yes|no|sorry|unfortunately|sadly|happily|(?:i'm|i am) (?:afraid|sorry)),? )?"
        r"(?:you|he|she|it|we|they|there)(?: \w+ly| sure)? (?:can(?:'t|not)?|won't|"
        r"(?:is|are|was|were|do|does|did|has|have|will|would|could|should|may)(?:n't| not)?)"
    )
    # No yes or no answers this: "Who pays?"
    OPEN_QUESTION = (
        r"(?:^|[.,:;?!] |\band )(?:\w+ )?(?:wh(?:o|ose|at|ich|en|ere|y)|how)\b[^.?!,]*\?"
    )
    # What stands before the writer's name at the end of a letter.
    SIGN_OFF = (
        r"(?:(?:with )?(?:\w+ )?regards|(?:best|warm) wishes|(?:all the )?best|cheers|warmly"
        r"|(?:yours )?(?:sincerely|faithfully|truly)|(?:many )?thanks|thank you)"
    )
    # How a rubric's point may open: "Mentions that ...".
    RUBRIC_OPENING = (
        r"(?:the (?:answer|response) )?"
        r"(?:(?:should|must) (?:mention|state|explain|say|note|include|name)"
        r"|mentions|states|explains|says|notes|includes|names|identifies|mention|explain)"
        r"(?: that)? +"
    )

    @staticmethod
    @cache
    def opposites() -> dict[str, set[str]]:
        """Each word of opposites.txt, with the words that it is opposed to."""
        opposed: dict[str, set[str]] = {}
        for line in Path(__file__).with_name("opposites.txt").read_text("utf-8").splitlines():
            if not line.startswith("#"):
                left, right = (half.split() for half in line.split("|"))
                for these, those in ((left, right), (right, left)):
                    for one in these:
                        opposed.setdefault(one, set()).update(those)
        return opposed


ENGLISH = English("en")
