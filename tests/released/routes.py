"""The HTTP API as facts, for `interface.breaks`."""

from types import SimpleNamespace

from evgrade.domain.accounts import Role
from evgrade.settings import Settings
from evgrade.web.api.description import describe
from evgrade.web.app import create_app


def routes():
    described = describe(create_app(SimpleNamespace(settings=Settings())))
    shapes, facts = described["components"]["schemas"], {}
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            route, given = f"{method.upper()} {path}", operation.get("parameters", [])
            least = Role(operation["x-role"])
            facts[f"{route} admits"] = [role for role in Role if role.rank >= least.rank]
            facts[f"{route} requires"] = [each["name"] for each in given if each["required"]]
            for each in given:
                facts.update(_taken(f"{route} {each['name']}", each["schema"], shapes))
            for media, body in operation.get("requestBody", {}).get("content", {}).items():
                facts.update(_taken(f"{route} {media}", body["schema"], shapes))
            status = min(operation["responses"])
            reply = operation["responses"][status]["content"]["application/json"]["schema"]
            facts[f"{route} answers"] = status
            facts.update(_given(f"{route} gives", reply, shapes))
    return facts


def _given(name, schema, shapes):
    """Each field of a reply by its path, since the names of the classes are ours to change."""
    choices = [shapes.get(_shape_name(each), each) for each in schema.get("anyOf", [schema])]
    yield name, " or ".join(each.get("type", "any") for each in choices)
    for each in choices:
        if "items" in each:
            yield from _given(f"{name}[]", each["items"], shapes)
        for field, inner in each.get("properties", {}).items():
            yield from _given(f"{name}.{field}", inner, shapes)


def _taken(name, schema, shapes):
    choices = [shapes.get(_shape_name(each), each) for each in schema.get("anyOf", [schema])]
    yield name, [kind for each in choices for kind in each.get("enum", [each.get("type")])]
    if "default" in schema:
        yield f"{name} by default", repr(schema["default"])
    if choices[0].get("type") in ("integer", "string"):
        yield f"{name} at most", choices[0].get("maximum", choices[0].get("maxLength"))
    if "properties" in choices[0]:
        yield f"{name} requires", choices[0].get("required", [])
        for key, inner in choices[0]["properties"].items():
            yield from _taken(f"{name} {key}", inner, shapes)


def _shape_name(schema):
    return schema.get("$ref", "").rpartition("/")[2]
