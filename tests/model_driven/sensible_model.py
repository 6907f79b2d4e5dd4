"""A script for `ScriptedServer` that answers every agent as a sensible model would, from what it is shown.

    ScriptedServer(sensible())                          every answer is sound
    ScriptedServer(sensible(editor=lambda call: ...))   one agent answers otherwise

Each function here is named after the agent that it answers.
"""

import json

from tests.chat.scripted_server import Say

SEARCH, OPEN, REVIEW, COMMIT = "semantic_neighborhood_retrieval", "fine_grained_shot_trimming", "review_clip", "commit"


def shot_caption(call):
    entry = {"place": "outdoors", "time_of_day": "day", "action": "goes by", "camera": "medium shot"}
    return {"captions": [{"shot": shot, "entities": [f"figure {shot}"], **entry} for shot in call.data["shots"]]}


def scene_caption(call):
    entry = {"scene_type": "character", "importance": 3, "summary": "The story moves on."}
    return {"scenes": [{"scene": scene["scene"], **entry} for scene in call.data["scenes"]]}


def vlog_scene_caption(call):
    entry = {"place": "on the way", "activity": "passing by", "scenic_value": 2, "unusable_shots": []}
    return {"scenes": [{"scene": scene["scene"], **entry} for scene in call.data["scenes"]]}


def character_identification(call):
    return {"characters": []}


def audio_segment_selection(call):
    return {"stretch": 0, "reason": "It ends cleanly."}


def structure_proposal(call):
    scenes = call.data["scenes"]
    chosen = scenes[:: max(1, len(scenes) // 12)][:15]
    return {
        "theme": "A day's story",
        "logic": "In the order in which it happened.",
        "scenes": [{"scene": scene["scene"], "content": call.data["instruction"]} for scene in chosen],
    }


def hook_dialogue_selection(call):
    return {"passage": 0, "reasoning": "It stands by itself."}


def shot_plan(call):
    scenes, slots = call.data["scenes"], call.data["slots"]
    return {
        "shots": [
            {
                "slot": slot["slot"],
                "content": scene["content"],
                "emotion": "hopeful",
                "scene": scene["scene"],
                "features_protagonist": bool(call.data["protagonist"]) and place % 2 == 0,
            }
            for place, slot in enumerate(slots)
            for scene in [scenes[place * len(scenes) // len(slots)]]
        ]
    }


def editor(call):
    """Search, open what was suggested, commit what fits, and search further afield for the rest."""
    seen = json.loads(call.tool_results[-1]) if call.tool_results else {}
    if suggested := seen.get("suggested_sequence"):
        if not all(pick["opened"] for pick in suggested):
            ranges = [{"slot": pick["slot"], "shot": pick["shot"]} for pick in suggested]
            return Say("Let me look at these closely.", [(OPEN, {"ranges": ranges})])
        return Say("", [(COMMIT, {"fills": [fill(pick["slot"], pick) for pick in suggested]})])
    if fits := [window for window in seen.get("opened", []) if isinstance(window["best_fit"], dict)]:
        return Say("These will do.", [(COMMIT, {"fills": [fill(fit["slot"], fit["best_fit"]) for fit in fits]})])
    return Say("", [(SEARCH, {"anywhere": bool(seen)})])


def fill(slot, pick):
    return {"slot": slot, "pieces": [{"shot": pick["shot"], "start": pick["start"]}], "reason": "It reads at once."}


def dense_caption(call):
    entry = {"happens": "Someone crosses the frame.", "mood": "calm", "protagonist_share": 1}
    return {
        "windows": [
            {"window": window["window"], "usable_from": window["start"], "usable_to": window["end"], **entry}
            for window in call.data["windows"]
        ]
    }


def protagonist_detection(call, detected=True):
    entry = {"detected": detected, "box": None, "view": "clear" if detected else "none", "confidence": 0.9}
    return {"frames": [{"frame": frame, **entry} for frame in call.data["frames"]]}


def aesthetic_analysis(call, score=4):
    marks = dict.fromkeys(("lighting", "colour", "composition", "camera", "score"), score)
    return {"clips": [{"clip": clip["clip"], **marks} for clip in call.data["clips"]]}


ANSWERS = {
    answer.__name__: answer
    for answer in (
        shot_caption,
        scene_caption,
        vlog_scene_caption,
        character_identification,
        audio_segment_selection,
        structure_proposal,
        hook_dialogue_selection,
        shot_plan,
        editor,
        dense_caption,
        protagonist_detection,
        aesthetic_analysis,
    )
}
FAILS_EVERY_REVIEW = {
    "protagonist_detection": lambda call: protagonist_detection(call, detected=False),
    "aesthetic_analysis": lambda call: aesthetic_analysis(call, score=1),
}


def sensible(**otherwise):
    return lambda call: (ANSWERS | otherwise)[call.agent](call)
