"""A release holds the public text, its images and the allow-listed metadata, and nothing else."""

import copy
import json
import random
from urllib.parse import quote

import nbformat
import pytest
from nbformat import v4

pytest.importorskip("nbgrader")

from bandits.teaching import CommandError, cells, masters, release  # noqa: E402

SECRET = "SECRET"
IMAGE_REFERENCES = [
    "![figure](attachment:{quoted})",
    '![figure](attachment:{quoted} "title")',
    "![figure](<attachment:{name}>)",
    '<img src="attachment:{name}" width=200>',
    "<img src=attachment:{quoted} width=200>",
    "[download](attachment:{quoted})",
    "![figure][{name}]",
]
IMAGE_NAMES = ["image{}.png", "my figure ({}).png", "图{}.png", "a+b{}.png"]
# A cell's type, its metadata in a master, and the regions that it may contain.
CELL_KINDS = [
    ("markdown", {}, ["MARK SCHEME"]),
    ("raw", {}, ["MARK SCHEME"]),
    ("code", {}, ["MARK SCHEME"]),
    ("markdown", {"answer": "", "points": 2}, ["SOLUTION", "MARK SCHEME"]),
    ("code", {"answer": ""}, ["SOLUTION", "MARK SCHEME"]),
    ("code", {"test": "", "points": 1}, ["HIDDEN TESTS", "MARK SCHEME"]),
]


def generate_paragraph(rng, cell, content):
    """Return text that contains `content`. In Markdown, it also references a new attachment."""
    if cell.cell_type != "markdown":
        return f"text = '{content}-text'"
    name = rng.choice(IMAGE_NAMES).format(len(cell.attachments))
    cell.attachments[name] = {"image/png": f"{content}-image"}
    reference = rng.choice(IMAGE_REFERENCES).format(name=name, quoted=quote(name))
    return f"{content}-text\n\n{reference}"


def generate_cell(rng, index, cell_type, metadata, regions):
    """Return a cell with SECRET in every private position, and the strings that must survive."""
    cell = getattr(v4, f"new_{cell_type}_cell")()
    cell.metadata = {key: value or f"name-{index}" for key, value in metadata.items()}
    if cell_type == "code":
        cell.execution_count = 987654
        cell.outputs = [
            v4.new_output("stream", text=SECRET),
            v4.new_output("display_data", {"image/png": SECRET}, metadata={"note": SECRET}),
            v4.new_output("error", ename=SECRET, evalue=SECRET, traceback=[SECRET]),
        ]
    else:
        cell.attachments = {"image": {"image/png": SECRET}, SECRET: {"image/png": "unreferenced"}}
    chosen_regions = rng.choices(regions, k=rng.randrange(4))
    is_fully_replaced = "answer" in metadata and "SOLUTION" not in chosen_regions
    content = SECRET if is_fully_replaced else f"public-{index}"
    paragraphs = [generate_paragraph(rng, cell, content)]
    for region in chosen_regions:
        body = generate_paragraph(rng, cell, SECRET)
        paragraphs.append(f"# BEGIN {region}\n\n{body}\n\n# END {region}")
    rng.shuffle(paragraphs)
    if cell_type == "markdown":
        names = [name for name in cell.attachments if name != SECRET]
        paragraphs += [f"[{name}]: attachment:{quote(name)}" for name in names]
    cell.source = "\n\n".join(paragraphs)
    if is_fully_replaced:
        return cell, []
    if cell_type == "markdown":
        return cell, [f"{content}-text", f"{content}-image"]
    return cell, [f"{content}-text"]


def generate_source(seed):
    rng = random.Random(seed)
    kinds = rng.sample(CELL_KINDS * 2, k=2 * len(CELL_KINDS))
    generated = [generate_cell(rng, index, *kind) for index, kind in enumerate(kinds)]
    source = masters.build_source("quiz", [cell for cell, _ in generated])
    for index, cell in enumerate(source.cells):
        cell.id = f"{SECRET}-{index}"
        cell.metadata.update({SECRET: 1, "tags": [SECRET], "jupyter": {"note": SECRET}})
        cell.metadata.nbgrader.update(checksum=SECRET.ljust(32, "0"))
    source.metadata.update(widgets={"state": SECRET}, language_info={"name": SECRET})
    source.metadata.kernelspec.display_name = SECRET
    source.metadata.bandits.update(master=SECRET, seed=987654)
    return source, [text for _, public_strings in generated for text in public_strings]


@pytest.mark.parametrize("seed", range(40))
def test_secrets_are_removed_and_public_content_is_kept(seed):
    source, public_strings = generate_source(seed)
    original = copy.deepcopy(source)
    notebook = release.build_release(source)
    nbformat.validate(notebook)
    text = json.dumps(release.add_preview(notebook, source, []))
    assert SECRET not in text
    assert "987654" not in text
    for expected in public_strings:
        assert text.count(expected) == 2, expected  # in the cell, and in the hand-in check's copy
    assert source == original
    assert release.build_release(source) == notebook


def test_an_image_used_by_both_the_question_and_the_mark_scheme_is_kept():
    image = "![](attachment:a.png)"
    attachments = {"a.png": {"image/png": "AAAA"}, "b.png": {"image/png": "BBBB"}}
    text = f"{image}\n<!-- ![](attachment:b.png) -->\nBEGIN MARK SCHEME\n{image}\nEND MARK SCHEME"
    source = masters.build_source("quiz", [v4.new_markdown_cell(text, attachments=attachments)])
    assert list(release.build_release(source).cells[0].attachments) == ["a.png"]


@pytest.mark.parametrize("name", masters.list_bundled())
def test_names_roles_points_and_tags_are_kept(name):
    def summarize_cells(notebook):
        return [
            (cells.get_name(c), cells.get_role(c), cells.get_points(c), c.metadata.get("tags"))
            for c in notebook.cells
        ]

    source = masters.instantiate(masters.list_bundled()[name], 3)
    assert summarize_cells(release.build_release(source)) == summarize_cells(source)


@pytest.mark.parametrize("first_line", ["# BEGN HIDDEN TESTS", "# begin hidden tests", ""])
def test_a_region_without_its_begin_delimiter_is_rejected(first_line):
    text = f"{first_line}\nassert x == 1\n# END HIDDEN TESTS"
    source = masters.build_source(
        "quiz", [v4.new_code_cell(text, metadata={"test": "check", "points": 1})]
    )
    with pytest.raises(CommandError, match="'check'.*misspelt"):
        release.build_release(source)
