import pandas as pd
import pytest

from mmdcore import InputError
from mmdcore.io import read_table
from mmdcore.io.lineages import taxon_key

STACKED = """#mpa_v30
clade_name\tNCBI_tax_id\tS1\tS2
UNKNOWN\t-1\t10\t0
k__Bacteria\t2\t90\t100
k__Bacteria|g__Dorea\t2|7\t60\t100
k__Bacteria|g__Blautia\t2|8\t30\t0
k__Bacteria|g__Dorea|s__Dorea_a\t2|7|1\t40\t25
k__Bacteria|g__Dorea|s__Dorea_b\t2|7|2\t20\t75
k__Bacteria|g__Blautia|s__Blautia_c\t2|8|3\t30\t0
k__Bacteria|g__Blautia|s__Blautia_c|t__SGB1\t2|8|3|\t30\t0
"""
COUNTS = pd.DataFrame([[1, 2, 4, 8]], ["S1"], ["ASV1", "ASV2", "ASV3", "ASV4"])
TAXONOMIES = {
    "qiime": "Feature ID\tTaxon\tConfidence\nASV1\tf__Lachno; g__Dorea; s__\t0.9\n"
    "ASV2\tf__Lachno; g__Dorea\t1\nASV3\tf__Lachno; g__\t1\nASV4\tUnassigned\t1\n",
    "dada2": '"","Family","Genus"\n"ASV1","Lachno","Dorea"\n"ASV2","Lachno","Dorea"\n'
    '"ASV3","Lachno",NA\n"ASV4",NA,NA\n',
    "row numbers": ",code,Family,Genus\n0,ASV1,Lachno,Dorea\n1,ASV2,Lachno,Dorea\n2,ASV3,Lachno,\n",
    "mothur": "OTU\tSize\tTaxonomy\n"
    + "".join(
        f"ASV{i}\t9\tBacteria(100);P(100);C(100);O(100);Lachno(100);{genus}(97);\n"
        for i, genus in enumerate(["Dorea", "Dorea", "unclassified"], start=1)
    ),
}


@pytest.mark.parametrize(
    ("rank", "first_sample"), [(None, [40, 20, 30]), ("genus", [60, 30]), ("strain", [30])]
)
def test_one_rank_of_a_stacked_table_is_taken(saved, rank, first_sample):
    assert read_table(saved(STACKED), rank=rank).loc["S1"].tolist() == first_sample


def test_reads_placed_no_deeper_are_not_a_stacked_rank(saved):
    text = (
        "taxon\tS1\tS2\nk__B|f__L\t1\t2\nk__B|f__L|g__Dorea\t50\t60\nk__B|f__L|g__Blautia\t7\t8\n"
    )
    assert read_table(saved(text)).shape == (2, 3)
    assert read_table(saved(text), rank="family").to_dict("list") == {"L": [58, 70]}


@pytest.mark.parametrize("kind", TAXONOMIES)
def test_features_are_summed_by_a_taxonomy(saved, kind):
    summed = read_table(COUNTS, rank="genus", taxonomy=saved(TAXONOMIES[kind]))
    assert summed.loc["S1"].to_dict() == {"Dorea": 3, "Lachno unclassified": 4, "Unclassified": 8}


def test_a_rank_that_the_names_lack_is_refused(saved):
    with pytest.raises(InputError, match=r"no rows at rank order.*kingdom, genus"):
        read_table(saved(STACKED), rank="order")
    with pytest.raises(InputError, match=r"'ASV1'.*--taxonomy"):
        read_table(COUNTS, rank="genus")
    with pytest.raises(InputError, match=r"none of the features.*'Otu9'.*'ASV1'"):
        read_table(COUNTS, rank="genus", taxonomy={"Otu9": "g__Dorea"})


@pytest.mark.parametrize(
    "name",
    [
        "Ruminococcus gnavus",
        "[Ruminococcus] gnavus",
        "X.Ruminococcus..gnavus",
        "s__Ruminococcus_gnavus",
        "k__Bacteria|g__Blautia|s__Ruminococcus_gnavus",
        "k__Bacteria.g__Blautia.s__Ruminococcus_gnavus",
        "k__Bacteria; g__[Ruminococcus]; s__gnavus",
        "D_0__Bacteria;D_5__Blautia;D_6__Ruminococcus gnavus",
    ],
)
def test_spellings_of_one_species(name):
    assert taxon_key(name) == taxon_key("Ruminococcus_gnavus") != taxon_key("Ruminococcus_bromii")


def test_unnamed_genera_of_different_families_differ():
    assert taxon_key("o__O;f__A;g__") != taxon_key("o__O;f__B;g__")


def test_a_mothur_label_is_chosen(saved):
    path = saved(
        "label\tGroup\tnumOtus\tOtu1\tOtu2\tOtu3\nunique\tA\t3\t1\t2\t3\n0.03\tA\t2\t3\t3\n"
    )
    assert read_table(path).loc["A"].tolist() == [3, 3]
    assert read_table(path, mothur_label="unique").loc["A"].tolist() == [1, 2, 3]
    with pytest.raises(InputError, match=r"'unique', '0\.03' with --mothur-label"):
        read_table(path, mothur_label="0.1")
