from codemend.learn.survey import cached_survey, survey_release

FILES = {
    "acme/__init__.py": "import six\ndef load():\n    warnings.warn('load is deprecated', DeprecationWarning)\n",
    "acme-1.0.dist-info/METADATA": "Requires-Dist: six>=1\nRequires-Dist: idna\nRequires-Dist: acme; extra == 'x'\n",
    "CHANGELOG.md": "# 1.0\n\n- Deprecated `load()`.\n",
}


def test_a_survey_comes_back_from_the_cache_unchanged(release, tmp_path):
    survey = survey_release(release("1.0", FILES, "abc"), tmp_path)
    assert survey.markers and survey.notes
    assert cached_survey("abc", tmp_path) == survey
    assert cached_survey("other", tmp_path) is None


def test_a_damaged_cache_is_read_again(release, tmp_path):
    survey = survey_release(release("1.0", FILES, "abc"), tmp_path)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:50])
    assert cached_survey("abc", tmp_path) is None
    assert survey_release(release("1.0", FILES, "abc"), tmp_path) == survey


def test_a_cache_that_cannot_be_written_is_no_error(release, tmp_path):
    (tmp_path / "file").touch()
    assert survey_release(release("1.0", FILES, "abc"), tmp_path / "file" / "cache").markers


def test_requirements_are_those_that_are_always_there_and_imported(release):
    assert survey_release(release("1.0", FILES)).requires == ("six",)
