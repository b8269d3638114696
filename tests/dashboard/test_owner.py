"""Only the account that started the dashboard, or whoever has its key, is answered."""

import os
import socket
import sys
from contextlib import contextmanager
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from knowledge_graph.dashboard import accounts, app
from knowledge_graph.dashboard.server import Dashboard
from tests.dashboard.support import RULE, shop

needs_two_accounts = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root can act as another account"
)
ROUTES = ["/", "/api/changes", "/api/entries/a.js", *app.READS]


@contextmanager
def socket_of_another_account():
    os.seteuid(65_534)
    try:
        made = socket.socket()
    finally:
        os.seteuid(0)
    with made:
        yield made


def status_for_another_account(port, path):
    with socket_of_another_account() as made:
        made.connect(("127.0.0.1", port))
        connection = HTTPConnection("127.0.0.1", port)
        connection.sock = made
        connection.request("GET", path)
        return connection.getresponse().status


@needs_two_accounts
def test_another_account_gets_no_data_and_no_token_unless_it_has_the_key(served):
    assert {status_for_another_account(served.port, path) for path in ROUTES} == {403}
    assert status_for_another_account(served.port, "/?key=guess") == 403
    assert status_for_another_account(served.port, f"/health?key={served.token}") == 200
    assert served.send("/api/status").status == 200


@needs_two_accounts
def test_a_connection_that_was_closed_at_once_is_not_taken_for_roots():
    with socket.create_server(("127.0.0.1", 0)) as server:
        with socket_of_another_account() as made:
            made.connect(server.getsockname())
        accepted, client = server.accept()
        with accepted:
            assert not accounts.is_owner(client, server.getsockname())


@pytest.mark.parametrize("ask", [accounts.is_owner, accounts.is_held_by_owner])
def test_the_owners_connection_is_known(ask):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        with socket.create_connection(address) as client:
            assert ask(client.getsockname(), address)
        assert not ask(("127.0.0.1", 1), address)


def test_where_the_system_cannot_say_the_address_has_a_key(project, monkeypatch):
    monkeypatch.setattr(accounts, "is_owner", lambda *_: False)
    dashboard = Dashboard(project.project, 0)
    with dashboard._socket:
        assert dashboard.browser_url.startswith(f"{dashboard.url}?key=")


def test_the_page_works_by_its_key_alone(project, served, browser, monkeypatch):
    shop(project)
    token = served.token
    monkeypatch.setattr(accounts, "is_owner", lambda *_: False)
    assert served.send("/").status == 403
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{served.port}/?key={token}#/entries")
        expect(page.get_by_role("status").first).to_have_text("Live")
        expect(page.get_by_text(RULE[:20]).first).to_be_visible()
