"""Attribute names that stand in nearly every program, and are nearly never a library's deprecated member.

They say little about a value's class, and a rule on one is tried only in a file that shows some sign of its class.
`append` is not here, since a list's can be told from the text.
"""

_NAMES = """
    T add aggregate all annotate any apply args array as_dict astype attrs ax axes axis base bind block blocks body c
    cache call cancel category children clear client clone close closed code collections color column columns commit
    compile config connect connection content contents context convert copy count create cumsum data date day debug
    decode default delete description dict distinct dot draw dtype dump dumps empty encode encoding end endswith
    engine error errors eval exception exclude execute exists extend extension field fields figure file filename files
    fill filter filter_by find first fit flags flatten flush format func get get_children get_value grid group groups
    headers height host id imag index info insert is_valid item items join json key keys kind kwargs label labels last
    length level levels limit line lines list load loads lock log lower map max mean merge message meta metadata
    method min mode model module n name names next node nodes now obj object objects offset open options order
    order_by output params parent parse patch path plot pop position post predict prefix put query random rank ravel
    raw read real recv register remove rename render replace request reset reshape resolve response result results
    reverse rollback root round rsplit run s save scalar scale schema score search seek select send session set
    setdefault shape size sort source split start startswith state status std step stop stream strftime string strip
    style sub sum summary table tag target text time timeout title transform transpose type update upper url urls user
    validate value values var version view wait warning weight where width write x y
"""

EVERYDAY = frozenset(_NAMES.split())
