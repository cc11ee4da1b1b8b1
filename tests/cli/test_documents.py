import json
import random
from pathlib import Path

import pytest

from paperlane.cli.operations import samples
from paperlane.models.people import CheckedResult
from tests.cli.running import Cli, contents, names, text_read, write
from tests.harness import text_pdf


def test_direct_gives_the_files_of_a_job(remote):
    write("stub.png", samples.pay_stub())
    write("letter.pdf", "Social security number 123-45-6789")
    for command in ("ocr stub.png letter.pdf --application --redact", "fill enrollment.pdf students.csv"):
        remote(command, "--out", "job")
        remote(command, "--out", "direct", "--direct")
    assert contents("job") == contents("direct") and len(names("job")) == 11
    assert CheckedResult.model_validate_json(Path("job/stub.json").read_bytes()).fields["net_pay"].value == "1851.40"

    remote("packet manifest.json --out job")
    remote("packet manifest.json --out direct --direct")
    sealed, unsealed = contents("job"), contents("direct")
    for name in ("packet.pdf", "archive-01.pdf", "archive-02.pdf"):
        assert sealed.pop(name).startswith(unsealed.pop(name))
    assert sealed == unsealed
    assert not Path("direct/evidence").exists()
    assert [job["kind"] for job in remote.json("verify job")["jobs"]] == ["ocr", "fill", "packet"]


@pytest.mark.parametrize("grouping", ["", "--application"])
def test_bad_files_are_named_and_good_ones_written(either, grouping):
    write("cut.pdf", text_pdf("Cut off")[:600])
    write("good.jpg", "A PDF under another extension")
    write("notes.png", b"plain text")
    write("empty.pdf", b"")
    result = either(f"ocr cut.pdf good.jpg notes.png empty.pdf gone.pdf --out out {grouping}", exits=1)
    for line in (
        "cut.pdf: corrupt_file",
        "notes.png: unsupported_type",
        "empty.pdf: corrupt",
        "gone.pdf: file_not_found",
    ):
        assert line in result.stderr
    assert names("out") == ["good.json", "good.pdf"] and text_read("out/good.json").startswith("A PDF under")


def test_no_output_overwrites_another_or_an_input(cli):
    inputs = ["in/a.pdf", "in/a-2.png", "in/b.pdf.png", "in/sub/A.png", "in/sub/c.png", "in/sub/c.redacted.png"]
    before = {name: write(name, f"Text of {name}").read_bytes() for name in inputs}
    write("in/notes.txt", b"not a document")
    Path("link").symlink_to("in")
    files = cli.json("ocr in in/a.pdf --out link --direct")["files"]
    assert sorted(each["input"] for each in files) == sorted(inputs)
    assert all(text_read(each["outputs"][0]) == f"Text of {each['input']}" for each in files)
    assert len({path.casefold() for each in files for path in each["outputs"]}) == 2 * len(inputs)
    assert before == {name: Path(name).read_bytes() for name in inputs}
    assert text_read("in/a-2.json") == "Text of in/a-2.png"


def test_a_file_that_cannot_be_processed_or_written_fails_alone(cli, monkeypatch):
    from paperlane.pipelines.ocr import work as scans

    build = scans.build_outputs
    monkeypatch.setattr(
        scans, "build_outputs", lambda data, *rest: {}[0] if data == text_pdf("a") else build(data, *rest)
    )
    Path("out/b.json").mkdir(parents=True)
    errors = cli.json("ocr --direct --out out", *(write(f"{name}.pdf", name) for name in "abc"), exits=1)["errors"]
    assert {each["input"]: each["code"] for each in errors} == {"a.pdf": "internal_error", "b.pdf": "output_blocked"}
    assert names("out") == ["b.json", "c.json", "c.pdf"]


def test_a_folder_leaves_out_its_own_outputs(cli):
    write("in/a.pdf", "Words")
    for _ in range(2):
        cli("ocr in --out in/out --direct")
    assert names("in/out") == ["a.json", "a.pdf"]
    Path("nothing").mkdir()
    assert "no_documents" in cli("ocr nothing --out out", exits=1).stderr


def test_odd_names_are_printed_safely(remote):
    odd = ["a\x1b[2J\nerror: forged\u202e.pdf", "caf\udce9.pdf", "x" * 250 + ".pdf"]
    result = remote("ocr --out out", *(write(name, "Words") for name in odd), "gone\x07.pdf", exits=1)
    assert result.output.replace("\n", "").isprintable() and "\nerror: forged" not in result.output
    assert len(names("out")) == 6
    remote("verify out")


def test_a_redacted_copy_goes_with_its_result(cli):
    write("a.pdf", "Words")
    cli("ocr a.pdf --out out --direct --redact")
    assert names("out") == ["a.json", "a.pdf", "a.redacted.pdf"]
    cli("ocr a.pdf --out out --direct")
    assert names("out") == ["a.json", "a.pdf"]


def test_bad_rows_are_reported_and_leave_no_stale_form(either):
    write("out/202401.pdf", "The user's own")
    write("rows.json", [{"first_name": "A"}, {"first_name": "W" * 900}, {"colour": "red"}, {"first_name": "D"}])
    either("fill enrollment.pdf students.csv --out out")
    assert len(names("out")) == 6

    errors = either("fill enrollment.pdf rows.json --out out", exits=1).stderr
    assert "rows.json: row 2: field first_name: text_overflow" in errors
    assert "rows.json: row 3: field colour: unknown_field" in errors
    assert names("out") == ["000001.pdf", "000004.pdf", "202401.pdf", "report.json"]
    assert [each["row"] for each in json.loads(Path("out/report.json").read_bytes())["errors"]] == [2, 3]

    either("fill enrollment.pdf --out out", write("one.json", {"first_name": "A"}))
    assert names("out") == ["000001.pdf", "202401.pdf"]
    if not either.always:
        assert Cli().json("verify out")["not_covered"] == ["202401.pdf"]


def test_settings_and_names(either):
    write("settings.json", b'\xef\xbb\xbf{"aliases": {"surname": "last_name"}}')
    write("rows.json", [{"surname": "../Lopez", "given": "Maria"}, {"given": "Nobody"}])
    options = "--settings settings.json --alias given=first_name --required surname --name {surname}-{row}"
    result = either.json(f"fill enrollment.pdf rows.json --out out --render-every-row {options}", exits=1)
    assert [error["row"] for error in result["errors"]] == [2]
    assert names("out") == ["Lopez-000001.pdf", "report.json"]


def test_fill_blames_the_right_file(either):
    assert "offer.pdf: no_fields" in either("fill offer.pdf students.csv --out out", exits=1).stderr
    write("rows.json", b"[{")
    assert "error: rows.json: " in either("fill enrollment.pdf rows.json --out out", exits=1).stderr
    assert names("out") == []


def test_fill_and_packet_do_not_overwrite_an_input(cli):
    before = write("packet.pdf", "A source").read_bytes(), Path("enrollment.pdf").read_bytes()
    write("m.json", {"sources": [{"id": "a", "role": "offer", "path": "packet.pdf"}]})
    for command in ("packet m.json", "fill enrollment.pdf students.csv --name enrollment"):
        assert "output_is_input" in cli(f"{command} --out . --direct", exits=1).stderr
    assert "output_is_input" in cli("fields enrollment.pdf --preview enrollment.pdf", exits=1).stderr
    assert before == (Path("packet.pdf").read_bytes(), Path("enrollment.pdf").read_bytes())


def test_fields(cli):
    assert "Student number" in cli("fields enrollment.pdf").stdout
    assert cli.json("fields enrollment.pdf")["fields"][0]["name"] == "first_name"
    assert json.loads(cli("fields enrollment.pdf --format schema --required lunch").stdout)["required"] == ["lunch"]
    assert cli("fields enrollment.pdf --format csv --alias given=first_name").stdout.startswith("given,last_name,")
    cli("fields --preview enrollment.pdf")
    assert Path("enrollment.fields.pdf").read_bytes().startswith(b"%PDF")


def test_every_fault_of_a_manifest_is_listed_at_once(cli):
    sources = [
        {"id": "a", "role": "offer", "path": "offer.pdf", "sha256": "0" * 64},
        {"id": "a", "role": "poem", "path": "policy.pdf", "valeus": {}},
        {"id": "c", "role": "policy", "path": "gone.pdf"},
        {"id": "d", "role": "policy", "path": str(write("cut.pdf", text_pdf("Cut")[:600]))},
    ]
    write("m.json", {"sources": sources, "required_roles": ["tax"], "archive_split_after_pages": [0]})
    result = cli("packet m.json --out out --json", exits=1)
    codes = "corrupt_file digest_mismatch duplicate_id file_not_found impossible_split missing_role"
    codes += " unknown_member unknown_role"
    assert sorted(each["code"] for each in json.loads(result.stdout)["errors"][0]["problems"]) == codes.split()
    assert "gone.pdf" in result.stderr and not Path("out").exists()

    write("m.json", {"sources": [sources[0]], "archive_split_after_pages": [40]})
    assert "No page follows page 40" in cli("packet m.json --out out", exits=1).stderr


def test_a_mutated_manifest_or_settings_file_never_crashes(cli):
    from paperlane.client.manifests import read_manifest
    from paperlane.client.reading import read_model
    from paperlane.errors import Refused
    from paperlane.models.forms import TemplateSettings

    rng, original, refused = random.Random(1), Path("manifest-signed.json").read_bytes(), 0
    pieces = [b"null", b"[]", b"{}", b"1e999", b'"\\ud800"', b'"\\u0000"', b"[" * 900, b"9" * 5000, b"\xff", b"", b"0"]
    tokens = original.replace(b",", b" ,").split()
    for _ in range(600):
        changed = list(tokens)
        changed[rng.randrange(len(changed))] = rng.choice(pieces)
        path = write("m.json", b" ".join(changed) if rng.random() < 0.9 else rng.choice(pieces))
        try:
            read_manifest(path).manifest.digest()
            read_model(TemplateSettings, path, "bad_settings")
        except Refused:
            refused += 1
    assert refused == 600


def test_a_second_packet_leaves_no_stale_part(either):
    either("packet manifest.json --out out")
    assert names("out") == ["archive-01.pdf", "archive-02.pdf", "packet.pdf"]
    either("packet --out out", write("m.json", {"sources": [{"id": "a", "role": "offer", "path": "offer.pdf"}]}))
    assert names("out") == ["archive-01.pdf", "packet.pdf"]
    if not either.always:
        assert len(Cli().json("verify out")["jobs"]) == 1


def test_a_preview_is_no_packet(either):
    either("packet manifest.json --preview --out out")
    assert names("out") == ["preview.pdf"] and not Path("out/evidence").exists()


def test_a_deployment_announces_signers_and_takes_a_correction(remote, api):
    result = remote("packet manifest-signed.json --out out")
    assert result.stdout.count(f"{api.url}/sign#") == 2 and "Signatures are awaited" in result.stdout
    (job,) = remote.json("verify out")["jobs"]
    assert "Now to sign: employee" in remote("jobs show", job["job_id"]).stdout
    assert remote.json("replay", job["job_id"])["identical"] == 3
    remote("packet manifest.json --out out --corrects", job["job_id"])
    assert api.job(job["job_id"])["state"] == "cancelled"


def test_calibrate(remote, api):
    write("set/a.pdf", "Earnings Statement\nGross pay 2,400.00\nNet pay 1,851.40")
    write("set/a.fields.json", {"document_type": "pay_stub", "fields": {"net_pay": "1851.40", "gross_pay": "1.00"}})
    report = remote.json("calibrate set --out report")
    assert (report["overall"]["right"], report["overall"]["wrong"]) == (1, 1)
    assert report == remote.json("calibrate set --direct")
    assert not remote.json("jobs list --state needs_review")["jobs"]
    assert "--kind takes one of: ocr, fill, packet" in remote("jobs list --kind scan", exits=2).stderr
    applied = remote.json("policy set report/thresholds.json")
    assert applied["extraction"]["threshold"] == report["overall"]["proposed_threshold"]

    write("set/torn.pdf", b"%PDF-1.7 and nothing more")
    write("set/torn.fields.json", {"document_type": "w2", "fields": {}})
    remote("calibrate set", exits=1)
    assert [job["erasing"] or job["state"] == "erased" for job in remote.json("jobs list")["jobs"]] == [True] * 3
