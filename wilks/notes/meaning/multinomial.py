"""The multinomial model, y ~ Mult(n, [p₁, …, p_k]), tried with three categories where k is a letter."""

from wilks.notes.meaning.model import INDEX, Model
from wilks.notes.meaning.scope import arguments, is_call, key
from wilks.notes.meaning.tree import ONE, Expr, function, item, number, symbol, total
from wilks.notes.parsing.notation import LAWS
from wilks.notes.parsing.syntax import Syntax
from wilks.notes.steps import Unreadable


def is_multinomial(law: Syntax | None) -> bool:
    return law is not None and LAWS.get(law.factors[0].text) == "multinomial"


def multinomial(sample: str, law: Syntax) -> Model:
    trials, *cells = arguments(law.factors[-1]).items if is_call(law.factors[-1]) else (law,)
    cells = list(arguments(cells[0]).items) if len(cells) == 1 and is_call(cells[0]) else cells
    if not cells or not trials.is_name or any(cell.kind != "dots" and cell.base != cells[0].base for cell in cells):
        raise Unreadable("The law {name} is not known.", name=law.spelling()[:40])
    letter, last = cells[0].text, cells[-1].sub
    count = min(int(last.text), 6) if last and last.text.isdigit() else 3
    free = [symbol(f"{letter}_{j}") for j in range(1, count)]
    chances = [*free, ONE - Expr("add", tuple(free))]
    conditions = [Expr("compare", (INDEX, number(j + 1)), "=") for j in range(count)]
    chance = Expr("cases", tuple(part for pair in zip(chances, conditions, strict=True) for part in pair))
    size, counted = number(count), item(sample, INDEX)
    terms = total(counted * function("log", chance) - function("log", function("factorial", counted)), size)
    fixed = {f"{letter}_•": chance, f"{letter}_{count}": chances[-1], key(trials): total(counted, size)}
    return Model(
        sizes={sample: size},
        kinds={one.name: "u" for one in free},
        coordinates=free,
        stated=function("log", function("factorial", total(counted, size))) + terms,
        fixed=fixed | {last.text if last and last.is_name else "k": size},
    )
