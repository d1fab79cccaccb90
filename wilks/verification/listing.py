"""What `wilks show` prints."""

from operator import attrgetter

from proofs_as_tests.harness.claim import Claim
from wilks.language import speaker
from wilks.verification.console import console
from wilks.verification.statements import group_of, group_title, remark_on, statement, worked_formulas
from wilks.verification.tally import grouped
from wilks.verification.terminal import remark_lines


def print_statements(claims: list[Claim], lang: str) -> None:
    out, t = console(), speaker(lang)
    for id, own in grouped(claims, attrgetter("statement")).items():
        about = statement(id, lang)
        out.print(f"{id}  {about.title}", style="bold")
        if about.text:
            out.print(f"\n{about.text}\n\n{t('Conditions')}: {about.conditions}")
        if formulas := worked_formulas().get(id):
            out.print(f"\n{t('Worked formulas')}:", *formulas, sep="\n  ")
        for (file, line), (claim, *others) in grouped(own, attrgetter("location")).items():
            out.print(f"\n  [{t(claim.kind)}] {t(claim.title)}", style="bold")
            out.print(f"    {claim.id.removesuffix(f'/{claim.case}')}" + " (--thorough)" * claim.thorough)
            if remark := remark_on(claim.id, lang):
                out.print(remark_lines(remark, claim.kind, lang))
            if claim.case:
                out.print(f"    {t('Models')}: {', '.join(str(each.case) for each in (claim, *others))}")
            out.print(f"    {t('False twins')}: {'; '.join(map(t, claim.twins))}\n    {file}:{line}")
        out.print()


def print_index(claims: list[Claim], lang: str) -> None:
    out = console()
    for group, ids in grouped(dict.fromkeys(claim.statement for claim in claims), group_of).items():
        out.print(group_title(group, lang), style="bold")
        for id in ids:
            out.print(f"  {id:8} {statement(id, lang).title}")
