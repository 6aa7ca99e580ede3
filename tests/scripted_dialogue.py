"""A script for the scripted server that also plays the conversations of ChatIE, Decomposed-QA and SALLM."""

import json
import re

from tests.scripted_server import entities, knowing


def asked_label(call):
    found = re.search(r"List the entities with the label (.+?)\.", call.prompt)
    return found and found[1]


def conversing(known):
    """`known` gives each mention's label as prompts show it."""

    def script(call, sample):
        said = "\n".join(message["content"] for message in call.body["messages"])
        text = ["", *re.findall(r"^Text: (.*)$", said, re.M)][-1]
        present = {mention: label for mention, label in known.items() if mention in text}
        if label := asked_label(call):
            return entities(*((mention, own) for mention, own in present.items() if own == label))
        if "in the best order" in call.prompt:
            return json.dumps({"labels": [{"label": max(known.values())}]})
        if "Which of the labels" in call.prompt:
            return json.dumps({"labels": [{"label": label} for label in present.values()]})
        if "\nFirst " in call.prompt:
            return json.dumps({"analysis": [{"word": text.split()[0], "tag": "SCRIPTED"}]})
        return knowing(known)(call, sample)

    return script
