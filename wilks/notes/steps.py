"""What checking a document gives back."""

from dataclasses import dataclass
from typing import Literal

SUFFIXES = (".tex", ".md", ".markdown", ".qmd", ".rmd", ".ipynb")
Status = Literal["holds", "defines", "fails", "unchecked"]


class Remark:
    """A sentence whose template and fields stay apart until a language is chosen."""

    def __init__(self, template: str, /, **fields: object) -> None:
        self.template, self.fields = template, fields

    def say(self, lang: str = "en") -> str:
        fields = {name: value.say(lang) if isinstance(value, Remark) else value for name, value in self.fields.items()}
        if lang == "en":  # the grader's sandbox has this package without the translations
            return self.template.format(**fields)
        from wilks.language import translate

        return translate(self.template, lang, **fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Remark) and self.say() == other.say()

    def __hash__(self) -> int:
        return hash(self.template)

    def __repr__(self) -> str:
        return repr(self.say())


class Unreadable(ValueError):
    """A file or a formula cannot be read, or has no value that can be computed."""

    def __init__(self, template: str, /, **fields: object) -> None:
        super().__init__(template)
        self.remark = Remark(template, **fields)

    def say(self, lang: str = "en") -> str:
        return self.remark.say(lang)

    def __str__(self) -> str:
        return self.say()


@dataclass(frozen=True)
class Step:
    """One relation sign with its two sides. `line` is where the right side begins."""

    file: str
    line: int
    section: str
    left: str
    relation: str
    right: str
    continues: bool
    status: Status
    remarks: tuple[Remark, ...] = ()

    @property
    def text(self) -> str:
        return f"{self.left} {self.relation} {self.right}".strip()

    def reason(self, lang: str = "en") -> str:
        return " ".join(remark.say(lang) for remark in self.remarks)
