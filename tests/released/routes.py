"""The HTTP API as facts, for `interface.breaks`."""

from types import SimpleNamespace

from evgrade.domain.people.accounts import Role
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
            facts[f"{route} gives"] = f"{status} {_kinds(reply)}"
    for name, shape in shapes.items():
        for field, schema in (
            shape["properties"].items() if shape.get("additionalProperties") else ()
        ):
            facts[f"{name}.{field}"] = _kinds(schema)
    return facts


def _taken(name, schema, shapes):
    choices = [shapes.get(_kinds(each), each) for each in schema.get("anyOf", [schema])]
    yield name, [kind for each in choices for kind in each.get("enum", [each.get("type")])]
    if "default" in schema:
        yield f"{name} by default", repr(schema["default"])
    if choices[0].get("type") in ("integer", "string"):
        yield f"{name} at most", choices[0].get("maximum", choices[0].get("maxLength"))
    if "properties" in choices[0]:
        yield f"{name} requires", choices[0].get("required", [])
        for key, inner in choices[0]["properties"].items():
            yield from _taken(f"{name} {key}", inner, shapes)


def _kinds(schema):
    if "anyOf" in schema:
        return " or ".join(map(_kinds, schema["anyOf"]))
    if "items" in schema:
        return f"list of {_kinds(schema['items'])}"
    return schema.get("$ref", "").rpartition("/")[2] or schema.get("type", "any")
