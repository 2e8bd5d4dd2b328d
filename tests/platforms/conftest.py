import pytest


@pytest.fixture(autouse=True)
def laptop(tmp_path, monkeypatch):
    """A slow machine, and a working folder with a name such as users give."""
    monkeypatch.setenv("PITFALLS_CHECK_SECONDS", "120")
    monkeypatch.setenv("PITFALLS_COMPILE_SECONDS", "200")
    (folder := tmp_path / "mes leçons 练习").mkdir()
    monkeypatch.chdir(folder)
    return folder
