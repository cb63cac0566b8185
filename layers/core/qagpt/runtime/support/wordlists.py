"""What is known of English words. Finding by name and healing both go by these lists."""

# Each group is one meaning. A name that gains, loses or swaps one of them names another control.
DECISIVE = (
    "login|log in|log on|logon|sign in|signin|sign on",
    "logout|log out|log off|sign out|signout|sign off",
    "register|sign up|signup|create account|create an account",
    "delete|remove|erase|trash",
    "add|create",
    "edit|change|modify",
    "save|update",
    "submit|send",
    "search|find",
    "next|continue|proceed",
    "back|previous|prev",
    "confirm|confirmation|again|repeat|retype|verify",
    "not|no|don't|never|without",
    "buy|purchase",
    "checkout|check out",
    "accept|agree",
    "reject|decline|deny",
    "close|dismiss",
    "enable|activate|turn on",
    "disable|deactivate|turn off",
    "show|view|expand",
    "hide|collapse",
    "copy|duplicate|clone",
    "old|current",
    "firstname|first name|given name|forename",
    "lastname|last name|family name|surname",
    "all|every|everything",
    "clear|reset",
)
DECISIVE_ALONE = (
    "approve publish subscribe lock unlock restore import export upload download preview pay move "
    "redo yes to in on billing shipping sender recipient source destination public private debit credit "
    "arrival departure gross net before after"
)
SYNONYMS = (
    "email|e mail|email address|e mail address",
    "username|user name|login name",
    "phone|telephone|phone number|telephone number",
    "postcode|postal code|zip|zip code",
    "cart|basket|bag",
    "settings|preferences",
    "quantity|qty",
    "timezone|time zone",
    "choose|select|pick",
)
# Words that make a control do something else, or make a field another field.
QUALIFIERS = (
    "and & + then as with without via but instead und et en not no non never don dont un "
    "all everything everyone everywhere selected other others another less only later permanently "
    "forever draft copy template anyway out off up down back next previous "
    "confirm confirmation confirmed again repeat retype re verify verification hint strength "
    "new old current first last middle second secondary alternate alternative backup recovery "
    "start end from min max minimum maximum history options "
    "remove reset undo change edit forgot forgotten hide stop"
)
# Words for whatever a form is there to do, and words for turning away from it.
NEUTRAL = "submit go ok apply done"
SENDS_A_FORM = f"{NEUTRAL} save add next confirm finish store"
UNDOING = (
    "delete cancel discard back clear reject close logout not disable unsubscribe unpublish refund archive"
)
# The only further words that leave a control doing the same, wherever it stands.
HARMLESS = "changes editing details form item entry it me button"
FILLERS = "a an the your my our this please here now to of for"
