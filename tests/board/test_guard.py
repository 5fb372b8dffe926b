import pytest

from ohmyvet.board.guard import LONGEST_FORM_BYTES
from tests.board.scenes import review_plan, words


@pytest.mark.parametrize(
    "host",
    ["other.example", "127.0.0.1.other.example", "localhost.other.example:80", "x@localhost"],
)
def test_a_request_under_another_host_name_is_refused(board, host):
    response = board.get("/", headers={"Host": host})
    assert response.status_code == 403
    assert "Runs" not in response.text


def test_a_tunnel_to_another_local_port_is_served(board):
    assert board.get("/", headers={"Host": "localhost:9000"}).status_code == 200


def test_another_site_may_link_to_the_board_and_may_not_load_it(board):
    def status(**headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return board.get("/", headers=named).status_code

    assert status(origin="http://other.example") == 403
    assert status(sec_fetch_site="cross-site", sec_fetch_dest="script") == 403
    assert status(sec_fetch_site="same-site", sec_fetch_dest="iframe") == 403
    assert status(sec_fetch_site="cross-site", sec_fetch_dest="document") == 200


def test_only_the_boards_own_pages_can_post(project, board, board_url):
    [blocker] = review_plan(project)["blockers"]
    form = {"name": "booking", "item": blocker["id"], "text": "A forged defense."}
    for origin in (None, "null", "http://other.example", "http://127.0.0.1:1", f"{board_url}0"):
        headers = {"Origin": origin} if origin else {}
        assert board.post("/debate", data=form, headers=headers).status_code == 403
    assert board.get("/debate", params=form).status_code == 405
    assert "forged" not in words(board.get("/review?name=booking"))
    assert board.post("/debate", data=form, headers={"Origin": board_url}).status_code == 303
    assert "forged" in words(board.get("/review?name=booking"))


def test_a_form_past_the_limit_is_refused(board, board_url):
    form = {"text": "x" * LONGEST_FORM_BYTES}
    assert board.post("/debate", data=form, headers={"Origin": board_url}).status_code == 413


@pytest.mark.parametrize("address", ["/", "/static/board.js", "/nowhere"])
def test_every_response_carries_the_policy_and_no_cors(board, address):
    headers = board.get(address).headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert not [name for name in headers if name.startswith("access-control")]


def test_no_file_is_served_by_path(project, board):
    note = project.write("note.txt", "private words")
    for address in (
        "/note.txt",
        "/static/%2e%2e/app.py",
        f"/static/{note}",
        f"/review?name={note}",
        f"/export?review={note}",
    ):
        response = board.get(address)
        assert response.status_code == 404
        assert "private words" not in response.text
