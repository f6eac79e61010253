"""Tables with the marks of spreadsheets, R and typing."""

import numpy as np
import pandas as pd
import pytest

from mmdcore.io import read_metadata, read_table

CLEAN = pd.DataFrame([[1200.0, 2.5], [30, 4], [5, 0]], ["S1", "S2", "S3"], ["OTU1", "OTU2"])
SAME_AS_CLEAN = {
    "old Mac line ends": "id,OTU1,OTU2\rS1,1200,2.5\rS2,30,4\rS3,5,0",
    "spaces": "id , OTU1 ,OTU2\xa0\n S1 , 1200 ,2.5\n  \nS2,30,4\nS3\0,5,0\n",
    "aligned": "id   OTU1  OTU2\nS1   1200   2.5\nS2     30     4\nS3      5     0\n",
    "a hint to Excel": "sep=;\nid;OTU1;OTU2\nS1;1.200;2,5\nS2;30;4\nS3;5;0\n",
    "thousands": "id\tOTU1\tOTU2\nS1\t1,200\t2.5\nS2\t30\t4\nS3\t5\t0\n",
    "spaced thousands": "id;OTU1;OTU2\nS1;1\xa0200;2,5\nS2;30;4\nS3;5;0\n",
    "percent signs": "id,OTU1,OTU2\nS1,1200%,2.5 %\nS2,30%,4%\nS3,5%,0\n",
    "full-width digits": "id,OTU1,OTU2\nS1,1.2E+03,２．５\nS2,30,4\nS3,5,0\n",
    "totals": "id,OTU1,OTU2,Total\nS1,1200,2.5,1202.5\nS2,30,4,34\nS3,5,0,5\nSum:,1235,6.5,1241\n",
    "an unnamed total": "id,OTU1,OTU2\nS1,1200,2.5\nS2,30,4\nS3,5,0\n,1235,6.5\n",
    "units": "id,OTU1,OTU2\n,reads,reads\nS1,1200,2.5\nS2,30,4\nS3,5,0\n",
    "group names": ",Gut,\nid,OTU1,OTU2\nS1,1200,2.5\nS2,30,4\nS3,5,0\n",
    "row numbers": ",sample,OTU1,OTU2\n0,S1,1200,2.5\n1,S2,30,4\n2,S3,5,0\n",
    "R's row numbers": "sample\tOTU1\tOTU2\n1\tS1\t1200\t2.5\n2\tS2\t30\t4\n3\tS3\t5\t0\n",
    "remarks": "id,OTU1,Remarks,OTU2\nS1,1200,,2.5\nS2,30,rerun,4\nS3,5,,0\n",
    "sample ids last": "OTU1,OTU2,sample\n1200,2.5,S1\n30,4,S2\n5,0,S3\n",
    "feature ids last": "S1,S2,S3,taxon\n1200,30,5,OTU1\n2.5,4,0,OTU2\n",
    "unnamed lineages": "#OTU ID\tS1\tS2\tS3\nOTU1\t1200\t30\t5\tk__A\nOTU2\t2.5\t4\t0\tk__B\n",
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_reads_like_the_clean_table(saved, form):
    pd.testing.assert_frame_equal(read_table(saved(SAME_AS_CLEAN[form])), CLEAN)


@pytest.mark.parametrize(
    "cell", ["", "NA", "NaN", "#N/A", "ND", "n.d.", "NF", "<LOD", "< 0.5 µM", "BLQ", "-"]
)
def test_a_cell_without_a_value(saved, cell):
    text = f"id,a,b\nS1,{cell},1\nS2,{cell},2\nS3,3,{cell}\n"
    expected = [[np.nan, 1], [np.nan, 2], [3, np.nan]]
    np.testing.assert_array_equal(read_table(saved(text)), expected)
    frame = pd.read_csv(saved(text), index_col=0, keep_default_na=False)
    np.testing.assert_array_equal(read_table(frame), expected)


def test_declared_codes_have_no_value(saved):
    table = read_table(saved("id,a,b\nS1,lost,-9\nS2,999,2\n"), missing=["lost", -9, 999])
    np.testing.assert_array_equal(table, [[np.nan, np.nan], [999, 2]])


def test_ids_stay_as_written(saved):
    ids = ["001", "1", "NA", "1e5", "1_0", "TRUE"]
    text = "sample,a,b\n" + "".join(f"{name},1,2\n" for name in ids)
    assert list(read_table(saved(text)).index) == ids
    assert list(read_metadata(saved(text)).index) == ids


def test_what_is_not_used_is_noted(saved):
    assert "'Remarks'" in read_table(saved(SAME_AS_CLEAN["remarks"])).attrs["notes"][0]
    notes = " ".join(read_table(saved(SAME_AS_CLEAN["totals"])).attrs["notes"])
    assert "'Sum:'" in notes
    assert "'Total'" in notes


def test_numbered_features_beside_their_lineages_are_ids(saved):
    table = read_table(saved("Cluster\tS1\tS2\ttaxonomy\n7\t1\t2\tk__A\n9\t3\t4\tk__B\n"))
    assert table.to_dict() == {"7": {"S1": 1, "S2": 2}, "9": {"S1": 3, "S2": 4}}


def test_three_fixed_decimals_are_not_thousands(saved):
    assert read_table(saved("id\ta\tb\nS1\t1.200\t7.125\nS2\t3.000\t9.500\n")).iloc[0, 0] == 1.2


def test_the_metadata_in_a_bar_plot_are_not_taxa(saved):
    text = "index,k__A;p__B,k__A;__,ph,site\nS1,1,2,7,gut\nS2,3,4,6,skin\n"
    assert list(read_table(saved(text))) == ["k__A;p__B", "k__A;__"]


@pytest.mark.parametrize(
    "text",
    [
        "sample,bmi,diet\nS1,21.5,ND\nS2,NA,None\nTotal,21.5,\n",
        "sample,bmi,diet\n,kg/m2,\nS1,21.5,ND\nS2,,None\n",
        "bmi;sample;diet\n21,5;S1;ND\nn/a;S2;None\n",
        "SampleID\tbmi\tdiet\n1\tS1\t21.5\tND\n2\tS2\tNA\tNone\n",
        "id\tbmi\tdiet\n#q2:types\tnumeric\tcategorical\n# so\tfar\nS1\t21.5\tND\nS2\t\tNone\n",
    ],
)
def test_metadata(saved, text):
    expected = pd.DataFrame({"bmi": [21.5, np.nan], "diet": ["ND", "None"]}, ["S1", "S2"])
    read = read_metadata(saved(text))[["bmi", "diet"]]
    pd.testing.assert_frame_equal(read, expected, check_names=False, check_dtype=False)


def test_qiime_types_keep_numbers_as_classes(saved):
    text = "sample-id\tcage\tday\n#q2:types\tcategorical\tnumeric\nS1\t1\t1\nS2\t2\t2\n"
    assert read_metadata(saved(text)).to_dict("list") == {"cage": ["1", "2"], "day": [1, 2]}


def test_percentages_beside_plain_numbers_stay_text(saved):
    read = read_metadata(saved("id,fat,mixed\nS1,20%,20%\nS2,0,0.3\n"))
    assert read.to_dict("list") == {"fat": [20, 0], "mixed": ["20%", "0.3"]}
