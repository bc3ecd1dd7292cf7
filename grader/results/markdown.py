"""Written answers as HTML, with formulas as MathML."""

import re
from functools import cache, lru_cache
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.text import printable

_LONGEST_FORMULA = 5000
# A few nested macros expand to billions of symbols.
_MACRO = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)(?![a-zA-Z])")
# Each search stops where another like it starts, so that no text takes more than linear time.
_FORMULA = re.compile(
    r"""
    (?P<code> ```.*?``` | `[^`\n]*` | \\[\\$] )
    | \$\$ (?P<dollars> [^$]+ ) \$\$
    | (?P<as_it_is> \$ (?!\d) [^$`]+ \$ | \$ [^$`]+ (?<!\s) \$ (?!\d) )
    | (?P<price> \$ (?=\d) )
    | \\\( (?P<inline> (?:(?!\\\().)+? ) \\\)
    | \\\[ (?P<brackets> (?:(?!\\\[).)+? ) \\\]
    | (?P<environment>
        \\begin\{ (?P<name> (?:align|aligned|equation|eqnarray|gather|multline|[pb]?matrix)\*? ) \}
        (?:(?!\\begin\{(?P=name)\}).)+? \\end\{(?P=name)\} )
    """,
    re.DOTALL | re.VERBOSE,
)
_TEXT_TAGS = (
    "p br hr a em strong s code pre blockquote ul ol li table thead tbody tr th td "
    "h1 h2 h3 h4 h5 h6"
)
_MATH_TAGS = (
    "math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover munderover "
    "mtable mtr mtd mstyle mpadded mphantom menclose"
)
_MATH_ATTRIBUTES = (
    "display displaystyle mathvariant stretchy fence form accent accentunder linethickness "
    "movablelimits columnalign"
)


@lru_cache(maxsize=256)
def markdown(text: str) -> Markup:
    """HTML in the text stays text, and nothing in the result loads anything."""
    page = _parser().render(_FORMULA.sub(_with_dollars, printable(text)))
    # The converter passes on whatever stands in `\text` and `\href`.
    return Markup(_cleaner().clean(page))


def _with_dollars(found: re.Match[str]) -> str:
    """On one line, where a `-` or a `=` cannot start a list or make a heading."""
    if found["code"] or found["as_it_is"]:
        return found[0]
    if found["price"]:
        return r"\$"
    latex = " ".join(found[found.lastgroup or 0].split())
    return f"${latex}$" if found["inline"] else f"$${latex}$$"


def _formula(latex: str, options: dict[str, Any]) -> str:
    source = f"<code>{escape(latex)}</code>"
    # The converter would guess at what is missing, and the marker would read the guess.
    is_unclosed = len(re.findall(r"(?<!\\){", latex)) != len(re.findall(r"(?<!\\)}", latex))
    if len(latex) > _LONGEST_FORMULA or _MACRO.search(latex) or is_unclosed:
        return source
    # The converter does not know these.
    latex = re.sub(r"(\\(?:begin|end))\{(?:aligned|eqnarray\*?)\}", r"\1{align*}", latex)
    latex = re.sub(r"\\(arg(?:max|min)?)(?![a-zA-Z])", r"\\operatorname{\1}", latex)
    try:
        formula = convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # The converter's errors have no common base.
        return source
    return re.sub(
        r"(?<=<mtext>).*?(?=</mtext>)", lambda text: text[0].replace("<", "&lt;"), formula
    )


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default").disable("image")
    parser.use(dollarmath_plugin, double_inline=True, renderer=_formula)
    # That rule takes quadratic time on formulas that are never closed.
    return parser.disable("math_block")


@cache
def _cleaner() -> nh3.Cleaner:
    math = {tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()}
    return nh3.Cleaner(
        tags={*_TEXT_TAGS.split(), *math},
        attributes={"a": {"href"}, "ol": {"start"}, **math},
        url_schemes={"http", "https"},
        url_relative="deny",
    )
