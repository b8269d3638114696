"""How a prohibition is worded in widely used languages other than English.

An order is told from a description by the form of its verb, or by a negation that opens the clause.
"""

import re

_CLAUSE = r"(?:^\W*|[.!:;—–→(]\s*)"

_CHINESE = (
    r"禁止|严禁|嚴禁|不得(?!不)|(?<![要需])不要(?!求|紧|緊|[でだにな。]|$)|不允[许許]|不准(?!确)|不[应應]"
    r"|切勿|[请請]勿|[绝絕]不|不可以"
    r"|(?:^|[。；：，])\W{0,12}(?:避免|(?:[绝絕][对對]|千[万萬]|永[远遠])?(?:不能|不可(?![用变變能见見])))"
    r"|不能(?:直接|在|把|将|將|使用|手[动動])|(?:^|[。；：，]|千[万萬])[别別](?:在|把|用|直接|再)"
)
_JAPANESE = (
    r"ないで(?:ください|下さい)|[てで]は(?:いけ|なら|なり|だめ|ダメ)|ないこと(?:[。、（(\s]|$)|厳禁"
    r"|べからず|べきで(?:は)?(?:ない|ありません)|避け(?:ること|てください)|ないように(?:する|して)"
    r"|(?:絶対に?|決して).{0,40}(?:ない|ません)"
)
_KOREAN = (
    r"지\s?(?:마세요|마십시오|말\s?것|마라|말아|않을\s?것)|금지|[면서]는?\s?안\s?(?:된|됩|돼|됨)"
)
_GERMAN = (
    rf"{_CLAUSE}(?:bitte )?(?:niemals|nie|keinesfalls|auf keinen fall|vermeide)\b"
    rf"|{_CLAUSE}(?:bitte )?(?:nicht|keine?n?) [^.:;]{{0,80}}(?-i:\b[a-zäöü]+(?:en|ern|eln))\W*$"
    rf"|{_CLAUSE}(?:verwende|benutze|nutze|schreibe?|ändere|lösche|speichere)\b[^.]{{0,60}}"
    r"\b(?:nie|niemals|nicht|keine?n?)\b"
    r"|\b(?:darf|darfst|dürfen)\b[^.]{0,60}\b(?:nie|niemals|nicht|keine?n?)\b"
    r"|\b(?:ist|sind) (?:streng )?(?:verboten|untersagt|nicht erlaubt)"
)
# Spanish and Portuguese. "Nunca falla" and "nunca se guarda" describe.
_IBERIAN_ORDER = (
    r"(?:\w+(?:ar|er|ir)|us[ea]s|use|hagas|haga|faça|pongas|escrib[ae]s|escriba|escreva|edites?"
    r"|modifiques?|guardes?|borres?|elimines?|subas?|incluyas?|inclua|añadas?|agregues?|adicione"
    r"|ejecutes?|execute|importes?|llames?|chame|toques?|cambies?|altere|utilices?|utilize|accedas?"
    r"|acesse|expongas?|exponha|registres?|coloques?|salve|dejes?|deixe|env[ií]es?|crees|crie)\b"
)
_IBERIAN = (
    rf"{_CLAUSE}(?:nunca|jamás|jamais|não|no(?= \w+ (?:el|la|los|las|un|una|en|de|nunca|x)\b)) "
    rf"{_IBERIAN_ORDER}|{_CLAUSE}(?:nunca|jamás) \w+[ae]s\b|{_CLAUSE}evit(?:a|e|ar) "
    r"|\b(?:no|nunca|não) (?:se )?de[bv]e[snm]?\b|\b(?:está|queda|é) (?:prohibid|proibid)"
    rf"|{_CLAUSE}(?:prohibido|proibido)\b"
)
_FRENCH = (
    rf"{_CLAUSE}(?:ne (?:jamais|pas|plus) \w|(?:ne |n')\w+ez (?:jamais|pas)\b|évite[rz] )"
    r"|\bne (?:faut|doit|doivent|devez) (?:jamais|pas)\b|\b(?:est|sont) (?:strictement )?interdit"
)
_ITALIAN = (
    rf"{_CLAUSE}(?:(?:non|mai) \w+(?:are|ere|ire)\b|evitare )|\bnon (?:si )?dev(?:e|i|ono)\b"
    r"|\bè vietat"
)
# Russian and Ukrainian: an imperative or an infinitive.
_CYRILLIC = (
    rf"{_CLAUSE}(?:никогда |ніколи )?не \w+(?:й|йте|ите|іть|[аяеиы]ть|ти|ши|ди|ни|си)\b"
    r"|\b(?:нельзя|запрещ(?:ено|ается|ён|ен|ена|ены)|заборонено|не (?:должн[аоы]|должен|следует))\b"
    rf"|{_CLAUSE}избегай"
)
_OTHERS = (
    rf"{_CLAUSE}(?:jangan|dilarang|đừng|nigdy nie \w+(?:j|uj|ć)\b|nie (?:wolno|używaj|należy))"
    r"|không được phép|ห้าม|\byasaktır\b|\basla\b.{0,80}m[ae](?:y[ıi]n(?:[ıi]z)?)?\W*$"
    r"|\bमत\s|ممنوع"
)

_FORBIDS = re.compile(
    "|".join(
        (_CHINESE, _JAPANESE, _KOREAN, _GERMAN, _IBERIAN, _FRENCH, _ITALIAN, _CYRILLIC, _OTHERS)
    ),
    re.IGNORECASE,
)
_LEAD = re.compile(
    r"^\W*(?:禁止|严禁|嚴禁|不要|不得|やってはいけない|금지"
    r"|(?:verbote|verboten|prohibi(?:do|ciones)|proibi(?:do|ções)|interdi(?:ts?|ctions)|à éviter"
    r"|divieti|vietato|запреты|запрещено|нельзя)\b|(?:niemals|nunca|jamais|никогда)\W*$)",
    re.IGNORECASE,
)


def forbids(text: str) -> bool:
    return bool(_FORBIDS.search(text))


def opens_prohibitions(lead: str) -> bool:
    return bool(_LEAD.search(lead))
