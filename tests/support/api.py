"""Using the API as a program would."""


def answer(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def refusal(response, status):
    error = answer(response, status)["error"]
    assert set(error) == {"code", "message", "fields"}
    return error["message"]


def everything(api, path, name, **query):
    """All the pages of a list."""
    found = []
    while True:
        page = answer(api.get(path, params=query))
        found += page[name]
        if page["next"] is None:
            return found
        query["cursor"] = page["next"]


def item(api, name="stroke"):
    return answer(api.get("items/lookup", params={"id": name}))


def decide(api, seen, grade, why=None):
    body = {"grade": grade, "seen": seen["seen"], "why": why}
    return api.post(f"items/{seen['item_id']}/labels", json=body)
