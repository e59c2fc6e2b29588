def test_every_variant_agrees_with_the_reference(gputune):
    report = gputune.json("selftest", "--cases=2")
    assert report["failures"] == []
    assert all(row["passed"] > 0 for row in report["variants"])
