import csv
import io
import json

import networkx as nx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from heurion.contracts import Match
from heurion.errors import InputError
from heurion.io.files import Source
from heurion.problems.kddsp import KdDSP

NUMBERS = {(1, 2), (1, 30), (30, 2)}
NAMES = {("Zoë Li", "#7"), ("#7", "Bo, Jr."), ("Zoë Li", "Bo, Jr.")}
GRAPHML = """<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<graph edgedefault="directed"><node id="1"/><node id="2"/><node id="30"/>
<edge source="1" target="2"/><edge source="1" target="30"/><edge source="30" target="2"/>
</graph></graphml>"""
GML = """Creator "x" graph [ directed 1 node [ id 1 ] node [ id 2 ] node [ id 30 ]
edge [ source 1 target 2 ] edge [ source 1 target 2 ] edge [ source 1 target 30 ]
edge [ source 30 target 2 ] ]"""
MATRIX = "%%MatrixMarket matrix coordinate real general\n30 30 3\n1 2 .5\n1 30 1\n30 2 1\n"
PAJEK = '% made up\n*Vertices 3\n1 "1"\n2 "2"\n3 "30"\n*Edges\n*Arcs\n1 2\n1 3 0.5\n3 2\n'


def read(content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return KdDSP(k=1, **options).read(Source("graph.txt", data)).graph


def arcs(content, **options):
    graph = read(content, **options)
    labels = graph.labels
    return {(labels[v], labels[w]) for v in range(len(graph)) for w in graph.successors[v]}


CLEAN = [
    "1 2\n1 30\n30 2",
    "\ufeff# Directed graph\r\n# Nodes: 3 Edges: 3\r\n1\t2\r\n\r\n1\t30\r\n 30  2 \r\n",
    "% asym posweighted\n% 4 3 3\n1 2 .8\n1 2 1\n1 30 1\n30 2 1\n",
    "1,2,4,1289241911.7\n1,30,-1,5\n30,2,1,6\n",
    "1;2;0,5\n1;30;1\n30;2;1,5\n",
    "1, 2\n1, 30\n30, 2\n",
    '"1","2"\n"1","30"\n,\n"30","2"\n',
    "1 2 {'weight': 3}\n1 30 {}\n30 2 {}\n",
    "Calls from May to June\n\nSource;Target\n1;2\n1;30\n30;2\n",
    "weight,Target,SOURCE\n9,2,1\n9,30,1\n9,2,30\n",
    "id,user_id,friend_id\n0,1,2\n1,1,30\n2,30,2\n",
    "boss,report\n1,2\n1,30\n30,2\n",
    "from,to\n1,2.0\n1,30.0\n30,2.0\n",
    "u v\n1 2\n1 30\n30 2\n",
    "source,target\n1,2\nsource,target\n1,30\n30,2\n",
    "#,source,target\n1,1,2\n2,1,30\n3,30,2\n",
    "#\tsource\ttarget\tweight\n1\t2\t9\n1\t30\t9\n30\t2\t9\n",
    "#\tFromNodeId\tToNodeId\n1\t2\n#\tpart two\n1\t30\n30\t2\n",
    "user_id,username,friend_id\n1,a,2\n1,a,30\n30,b,2\n",
    "influencer,following\n1,2\n1,30\n30,2\n",
    "\t1\t2\n\t1\t30\n\t30\t2\n",
    GRAPHML,
    GML,
    MATRIX,
    PAJEK,
    ",1,2,30\n1,0,1,1\n30,0,0.5,0\n2,0,0,\n",
    '{"nodes": [{"name": 1}, {"name": 2}, {"name": 30}], "links": [{"source": 0, "target": 1},'
    ' {"source": 0, "target": 2}, {"source": 2, "target": 1}]}',
    '{"edges": [{"source": 1, "target": 2}, {"source": 1, "target": 30},'
    ' {"source": 30, "target": 2}]}',
    "% asym dynamic\n1 2 -1 5\n1 2 +1 9\n1 30 1 1\n30 2 1 1\n2 1 1 3\n2 1 -1 4\n",
]


@pytest.mark.parametrize("content", CLEAN)
def test_every_layout_gives_the_same_arcs(content):
    assert arcs(content) == NUMBERS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("header", ["from,to\n", "user,friend\n", ""])
def test_text_labels_are_kept(encoding, header):
    text = header + '#7,"Bo, Jr."\nZoë\xa0Li,#7\n Zoë Li , "Bo, Jr."\n'
    assert arcs(text.encode(encoding)) == NAMES


def test_labels_that_only_look_like_numbers_or_headings_are_kept():
    assert arcs("007 7\n7 +7\n") == {("007", "7"), ("7", "+7")}
    assert arcs("user1,user2\nuser3,user4\n") == {("user1", "user2"), ("user3", "user4")}
    assert arcs("source,target\nsource,a\n") == {("source", "a")}
    assert arcs("a b {}\nb c {'w': 1, 'x': 2}\n") == {("a", "b"), ("b", "c")}
    assert arcs("from,to\nNA,ZA\n") == {("NA", "ZA")}
    assert arcs("-5 900000000000\n") == {(-5, 900000000000)}


def test_a_workbook_is_read_from_the_sheet_with_the_header():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [("Source", "Target"), *NUMBERS]:
        sheet.append(row)
    book.save(file)
    assert arcs(file.getvalue()) == NUMBERS
    sheet.row_dimensions[3].hidden = True
    book.save(file := io.BytesIO())
    notes = KdDSP(k=1).read(Source("graph.xlsx", file.getvalue())).notes
    assert notes == ("hidden rows are read too: 1", "unused: sheet 'Sheet'")


@pytest.mark.parametrize(
    "content",
    [
        "% sym unweighted\n1 2\n",
        "# Undirected graph: x.txt\n1 2\n",
        "%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n1 2\n",
        "Source,Target,Type\n1,2,Undirected\n",
        "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ] ]",
        '<graphml><graph edgedefault="undirected"><edge source="1" target="2"/></graph></graphml>',
    ],
)
def test_a_file_that_declares_itself_undirected_is_read_so(content):
    assert arcs(content) == {(1, 2), (2, 1)}
    assert arcs(content, directed=True) == {(1, 2)}
    assert arcs(content, directed=True, reverse=True) == {(2, 1)}


def test_a_hashtag_is_a_node_where_it_ends_an_arc_or_the_user_says_so():
    assert arcs("ana #ai\n#ai bo\n# a note\n#ml bo") == {
        ("ana", "#ai"),
        ("#ai", "bo"),
        ("#ml", "bo"),
    }
    assert arcs("#ai bo\n#ai cy\n", header=False) == {("#ai", "bo"), ("#ai", "cy")}
    assert arcs("#made by hand\na b\n#more to come\nb c\n") == {("a", "b"), ("b", "c")}


@pytest.mark.parametrize(
    ("content", "unused"),
    [
        ("source,target,probability,note\na,b,0.1,x\n", "'probability', 'note'"),
        ("1 2 0.5 1700000000\n", "'column 3', 'column 4'"),
        ("Calls in May\nsource,target\n1,2\n", "1 title line"),
        ("1 2\n#2 3\n# 3 4\n", "2 comment lines"),
        ("#ai 7\n7 8\n", "1 comment line"),
        ("Source,Target,Type\na,b,reply\n", "'Type'"),
    ],
)
def test_the_summary_lists_what_was_left_out(content, unused):
    problem = KdDSP(k=1)
    summary = problem.summarize(problem.read(Source("graph.txt", content.encode())))
    assert summary.endswith(f"; unused: {unused}")


def test_titles_are_told_from_labels_that_resemble_them():
    assert arcs("follower,followed\nuser1,user2\nuser3,user2\n") == {
        ("user2", "user1"),
        ("user2", "user3"),
    }
    assert arcs("uid_dst,uid_src,timestamp\n1,2,1700000000\n") == {(2, 1)}
    assert arcs("uname,follows\nana,bo\n") == {("bo", "ana")}


@settings(max_examples=60)
@given(
    st.lists(st.tuples(*[st.text('ab,;" é', max_size=4).map("x{}x".format)] * 2), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_label_that_the_csv_module_writes_is_read_back(pairs, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("from", "to"), *pairs])
    assert arcs(text.getvalue()) == {tuple(" ".join(end.split()) for end in pair) for pair in pairs}


def test_nodes_go_by_their_labels_and_their_ids_still_name_them():
    graph = nx.DiGraph([("n0", "n1")])
    nx.set_node_attributes(graph, {"n0": "Ana", "n1": "Bo"}, "label")
    for write in nx.generate_graphml, nx.generate_gexf:
        found = read("\n".join(write(graph)))
        assert (list(found.labels), found.find("n1")) == (["Ana", "Bo"], 1)


def test_edges_and_arcs_may_be_mixed():
    assert arcs(GRAPHML.replace('target="30"', 'target="30" directed="false"')) == {
        *NUMBERS,
        (30, 1),
    }
    assert arcs("Source,Target,Type\na,b,Undirected\nb,c,Directed\n") == {
        ("a", "b"),
        ("b", "a"),
        ("b", "c"),
    }


def test_a_weighted_arc_is_no_header_whatever_its_labels():
    assert arcs("Start,A,3\nA,B,4\nB,End,5\n") == {("Start", "A"), ("A", "B"), ("B", "End")}


def test_what_networkx_writes_is_read_with_its_lone_nodes():
    graph = nx.DiGraph(NAMES)
    graph.add_node("lone")
    written = [nx.generate_gml, nx.generate_graphml, nx.generate_gexf, nx.generate_pajek]
    for lines in [*(write(graph) for write in written), [json.dumps(nx.node_link_data(graph))]]:
        content = "\n".join(lines)
        assert arcs(content) == NAMES
        assert "lone" in read(content).labels


@pytest.mark.parametrize(
    "header",
    ["follower,followed", "user,follows", "FollowerId,user_id", "Who,Follows whom", "citing,cited"],
)
def test_influence_runs_to_the_follower_in_either_order_of_columns(header):
    fan, idol = header.split(",")
    assert arcs(f"{fan},{idol},since\nann,bob,2020\n") == {("bob", "ann")}
    assert arcs(f"{idol},{fan}\nbob,ann\n") == {("bob", "ann")}
    assert arcs(f"{header}\nann,bob\n", reverse=True) == {("bob", "ann")}
    assert arcs(f"{header}\nann,bob\n", reverse=False) == {("ann", "bob")}
    assert arcs(f"{header}\nann,bob\n", columns=(fan, idol)) == {("ann", "bob")}
    summary = KdDSP().summarize(KdDSP(k=1).read(Source("f", f"{header}\n1,2\n".encode())))
    assert f"directed from {idol!r} to {fan!r}" in summary


def test_options_settle_what_a_table_leaves_open():
    table = "boss,report\na,b\nb,c\n"
    assert arcs(table, header=True) == {("a", "b"), ("b", "c")}
    assert len(arcs(table, header=False)) == 3
    assert arcs("when,p,q\n9,a,b\n", columns=("Q", "p")) == {("b", "a")}
    assert arcs("when,p,q\n9,a,b\n", columns=("Q, p",)) == {("b", "a")}
    assert len(arcs("3 4\n1 2\n2 3\n3 1\n2 1\n", header=True)) == 4


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", None, "empty"),
        ("# nothing\n", None, "no arcs"),
        ("source,target\n", None, "no arcs"),
        ("1 2\n3\n", 2, "needs two nodes"),
        ("1,2,3\n1,,5\n", 2, "needs two nodes"),
        ("1\t2\t3\n1\t\t5\n", 2, "needs two nodes"),
        ("a b\nb c\nNew York b\n", 3, "labels have spaces"),
        ("boss,report\na,b\nb,c\n", 1, "header or an arc"),
        ("from,to\na,b\nc,#N/A\n", 3, "#N/A is the error"),
        ("from,to\n1,2\n2,1.23457E+17\n", 3, "cut short"),
        ("3 3 4\n1 2\n2 3\n3 1\n2 1\n", 1, "count of 3 nodes"),
        ("target,weight\na,1\nb,2\n", 1, "header or an arc"),
        ("when,p,q\n9,1,2\n9,2,3\n", 1, "which two of these columns"),
        ("follower_id,follower_name,followed_id,followed_name\n1,a,2,b\n", 1, "which two"),
        ("from_id,from_name,to_id,to_name\nu1,a,u2,b\n", 1, "which two"),
        ("user_id,user_name,idol\n1,a,b\n2,b,c\n", 1, "which two"),
        ("user_id,referrer_id,subscriber\n1,2,yes\n2,3,no\n", 1, "which two"),
        ("#,fan,idol\n1,a,b\n2,b,c\n", 1, "which two"),
        ("land,fan,idol\nDE,a,b\nDE,b,c\nFR,b,a\n", 1, "which two"),
        ("1,2\n2,3\nsource,target\n3,4\n", 3, "header or an arc"),
        ("source target\na b\nNew York b\n", 3, "labels have spaces"),
        ("source,target\na,b\nBo, Jr.,a\n", 3, "put it in quotes"),
        ("1\t2\t3\n\t4\t5\n", 2, "needs two nodes"),
        ("from,to\n1,2\n2,NA\n", 3, "NA is none"),
        ("1 2\n2 3 4\n3 1 2 4\n", 3, "adjacency list"),
        ("user_id,followers,following\n1,900,40\n2,15,40\n", 1, "which two"),
        ("user_id,following,posts\n1,2,40\n2,1,40\n3,1,7\n", 1, "'following' seems to hold an"),
        ("id,age\n1,30\n2,31\n3,30\n4,55\n", 1, "'age' seems to hold an amount"),
        ("ana bo\n#ai bo\nbo cy\n", 2, "whether #ai is a node"),
        ("#ai bo\nana bo\n", 1, "whether #ai is a node"),
        ('a,b\n"b,c\nc,a\n', 2, "never closed"),
        ("<graphml>" + "<a>" * 99, 1, "nested more than"),
        (GRAPHML.replace("</graph>", '</graph><graph><node id="9"/></graph>'), None, "several"),
        ("3 4\n1 2\n2 3\n3 1\n2 1\n", 1, "count of 3 nodes"),
        ("# Nodes: 9 Edges: 5\n1 2\n", None, "ends after 1 of the 5"),
        ("% bip unweighted\n1 1\n", None, "bipartite"),
        ("% sym\n% 1000000000 5 5\n1 2\n", None, "limit of 30,000,000 arcs"),
        (MATRIX.replace("30 30", "1000000000 1000000000"), None, "limit of 10,000,000 nodes"),
        (MATRIX.replace("30 30", "30 31"), None, "square"),
        (MATRIX.replace("1 30", "1 31"), 4, "out of bounds"),
        (MATRIX[:-7], None, "Truncated"),
        (GRAPHML[:-12], 4, "not valid GraphML"),
        (GRAPHML.replace(' target="30"', ""), 3, "no target"),
        ('<!DOCTYPE g [<!ENTITY a "b">]><graphml/>', 1, "entities"),
        (GML[:-3], 4, "not valid GML"),
        ('{"nodes": [1, 2]}', None, "not valid JSON"),
        ('{"nodes": [{"name": "a"}], "links": [{"source": "a", "target": "A"}]}', None, "'A', wh"),
        ('{"jobs": 1}', None, "JSON is not supported"),
        (PAJEK + "*Edges\n1 2\n", None, "either"),
        (PAJEK.replace('"2"', '"1"'), None, "label of its own"),
        (",a,b\na,0,1\nb,x,0\n", 3, "'x' is not a number"),
        (",a,b,c\na,0,1,1\nb,0,0,0\n", None, "a column 'c', but no such row"),
    ],
)
def test_bad_files_are_refused_with_the_cause(content, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(content)
    assert (caught.value.file, caught.value.line) == ("graph.txt", line)


@pytest.mark.parametrize(
    ("content", "match"),
    [
        (GML, Match.CERTAIN),
        (GRAPHML, Match.CERTAIN),
        (MATRIX, Match.CERTAIN),
        ("1 2\n2 3\n", Match.LIKELY),
        ("A title\nsource,target,weight\n", Match.LIKELY),
        ("2 2\n0 3 1 4\n1 2 0 5\n", Match.NO),
        ("job,operation,machine,duration\n1,1,1,5\n", Match.NO),
        ("", Match.NO),
    ],
)
def test_graphs_are_told_from_shops(content, match):
    assert KdDSP.recognize(Source("file", content.encode())) == match


@settings(max_examples=150)
@given(st.sampled_from(CLEAN), st.integers(0, 200), st.integers(0, 5), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused(content, place, cut, noise):
    data = content.encode()
    source = Source("file", data[: place % len(data)] + noise + data[place % len(data) + cut :])
    KdDSP.recognize(source)
    try:
        graph = KdDSP(k=1).read(source).graph
    except InputError:
        return
    assert graph.successors.targets.max(initial=0) < len(graph)


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        ("Wiki-Vote.txt", "7,115 nodes, 103,689 arcs, directed"),
        ("soc-sign-bitcoinotc.csv.gz", "5,881 nodes, 35,592 arcs, directed"),
        ("out.advogato", "6,539 nodes, 51,127 arcs, directed"),
        ("soc-hamsterster.edges", "2,426 nodes, 16,630 edges, undirected"),
        ("soc-wiki-Vote.mtx", "889 nodes, 2,914 edges, undirected"),
    ],
)
def test_published_files_are_read_as_published(data, name, summary):
    source, problem = Source.open(data / "formats/graph" / name), KdDSP(k=1)
    assert KdDSP.recognize(source) >= Match.LIKELY
    assert problem.summarize(problem.read(source)).startswith(summary)


@pytest.mark.parametrize("mark", ["", ' yfiles.foldertype="group"', ' yfiles.foldertype="folder"'])
def test_the_nodes_and_edges_of_nested_graphs_are_read(mark):
    inner = '<graph edgedefault="undirected"><node id="8"/><edge source="8" target="2"/></graph>'
    nested = GRAPHML.replace('<node id="2"/>', f'<node id="2"{mark}><desc>x</desc>{inner}</node>')
    assert arcs(nested) == NUMBERS | {(8, 2), (2, 8)}
