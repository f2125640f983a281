"""A result as a notebook shows it."""

from cnseg.pictures.page import render
from cnseg.segmenting.result import Result
from cnseg.segmenting.segment_page import headline, is_poor

_ROWS = 8


def result_html(result: Result) -> str:
    qc = [{str(key): value for key, value in row.items()} for row in result.qc.to_dict("records")]
    rows = sorted(qc, key=is_poor, reverse=True)[:_ROWS]
    return render(
        "notebook.html",
        facts=headline(qc, result.config),
        picture=result.plot(view="profile" if len(qc) == 1 else "frequency"),
        rows=rows,
        more=len(qc) - len(rows),
    )
