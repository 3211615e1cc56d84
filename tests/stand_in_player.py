"""A stand-in for Animal-AI's Unity player: it speaks the player's gRPC protocol and runs the embedded arena.

`install(folder)` writes an executable to give as `--player`. Each launch appends its process id and
port to `launches.txt` beside it. `quirk` makes it misbehave:

    late             the next episode starts in a message of its own, after a silent one
    more-tags        its rays have six more tags, as in the players after 4.3.1
    no-agent         it answers, but never shows an agent
    crash:N, hang:N  it exits, or stops answering, before its Nth call (1 is the greeting)
"""

import argparse
import io
import os
import shlex
import struct
import sys
import time
import uuid
from pathlib import Path

BEHAVIOUR = "AnimalAI?team=0"
ARENA_CHANNEL = uuid.UUID("9c36c837-cad5-498a-b675-bc19c9370072").bytes_le
RESET = 1


def install(folder, quirk=""):
    from episodic_aif.arena.embedded import EmbeddedArenas
    from episodic_aif.arena.suites import random_arena

    # Compile here: a player that did so itself could outlast the time that it is given to answer.
    EmbeddedArenas([random_arena()], seed=0).reset()
    player = Path(folder, "player.x86_64")
    player.parent.mkdir(parents=True, exist_ok=True)
    command = [
        sys.executable,
        __file__,
        "--launches",
        str(player.with_name("launches.txt")),
        "--quirk",
        quirk,
    ]
    player.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    player.chmod(0o755)
    return player


def arena_path(side_channel):
    """Each frame is a 16-byte channel id, a length and a payload."""
    path = None
    while side_channel:
        channel, length = struct.unpack_from("<16si", side_channel)
        if channel == ARENA_CHANNEL:
            path = Path(side_channel[20 : 20 + length].decode())
        side_channel = side_channel[20 + length :]
    return path


def camera_sensor(frame):
    from PIL import Image

    picture = io.BytesIO()
    Image.fromarray(frame.squeeze()).convert("RGB").save(picture, "PNG")
    size, _, channels = frame.shape
    return {"shape": [channels, size, size], "compression_type": "PNG", "compressed_data": picture.getvalue()}


def vector_sensor(numbers):
    return {"shape": [len(numbers)], "float_data": {"data": numbers}}


class Game:
    def __init__(self, seed, options):
        from episodic_aif.arena.interface import Rays

        self.seed, self.quirk = seed, options.quirk
        self.senses = {
            "camera": options.useCamera,
            "resolution": options.resolution,
            "grayscale": options.grayscale,
            "rays": Rays(options.raysPerSide, options.rayMaxDegrees) if options.useRayCasts else None,
        }
        self.episode = 0
        self.delayed = []

    def agent_info(self, seen, reward=0.0, done=False):
        import numpy as np

        sensors = [camera_sensor(seen.frames[0])] if seen.frames.size else []
        if seen.rays is not None:
            new_tags = [12] * 6 if self.quirk == "more-tags" else []
            sensors.append(vector_sensor(np.insert(seen.rays.reshape(-1, 14), new_tags, 0, axis=1).ravel()))
        sensors.append(vector_sensor([seen.health[0], *seen.velocity[0], *seen.position[0]]))
        return {"id": self.episode, "reward": reward, "done": done, "observations": sensors}

    def reset(self, path):
        from episodic_aif.arena.embedded import EmbeddedArenas
        from episodic_aif.arena.files import load_arena_file

        if path:
            seed = self.seed + self.episode
            self.arenas = EmbeddedArenas([load_arena_file(path)], seed=seed, **self.senses)
        self.episode += 1
        self.delayed = []
        return [self.agent_info(self.arenas.reset())]

    def step(self, actions):
        import numpy as np

        if self.delayed:
            return self.delayed.pop(0)
        move, turn = actions[BEHAVIOUR].value[0].discrete_actions
        step = self.arenas.step(np.array([3 * move + turn]))
        agents = [self.agent_info(step.final, step.reward[0], bool(step.ended[0]))]
        if step.ended[0]:
            self.episode += 1
            start = [self.agent_info(step.observation)]
            if self.quirk == "late":
                self.delayed = [[], start]
            else:
                agents += start
        return agents


def play(options):
    import grpc
    from mlagents_envs.communicator_objects.unity_message_pb2 import UnityMessageProto
    from mlagents_envs.communicator_objects.unity_to_external_pb2_grpc import UnityToExternalProtoStub

    channel = grpc.insecure_channel(f"127.0.0.1:{options.mlagents_port}", [("grpc.enable_http_proxy", 0)])
    python = UnityToExternalProtoStub(channel)
    calls = 0

    def call(**output):
        nonlocal calls
        calls += 1
        if options.quirk == f"crash:{calls}":
            os._exit(3)
        if options.quirk == f"hang:{calls}":
            time.sleep(600)
        try:
            reply = python.Exchange(UnityMessageProto(header={"status": 200}, unity_output=output))
        except grpc.RpcError:
            sys.exit()
        if reply.header.status != 200:
            sys.exit()
        return reply.unity_input

    greeting = {"communication_version": "1.5.0", "capabilities": {"baseRLCapabilities": True}}
    seed = call(rl_initialization_output=greeting).rl_initialization_input.seed
    game = Game(seed, options)
    command = call().rl_input
    action_spec = {"num_discrete_actions": 2, "discrete_branch_sizes": [3, 3]}
    brain = {"brain_parameters": [{"brain_name": BEHAVIOUR, "action_spec": action_spec}]}
    introduction = {"rl_initialization_output": brain}
    while options.quirk == "no-agent":
        call()
    while True:
        if command.command == RESET:
            agents = game.reset(arena_path(command.side_channel))
        else:
            agents = game.step(command.agent_actions)
        infos = {BEHAVIOUR: {"value": agents}} if agents else {}
        command = call(rl_output={"agentInfos": infos}, **introduction).rl_input
        introduction = {}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for number in ("--mlagents-port", "--resolution", "--raysPerSide", "--rayMaxDegrees"):
        parser.add_argument(number, type=int, default=32)
    for flag in ("--useCamera", "--grayscale", "--useRayCasts"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--launches", type=Path)
    parser.add_argument("--quirk")
    given, _ = parser.parse_known_args()
    with given.launches.open("a") as launches:
        print(os.getpid(), given.mlagents_port, file=launches)
    print("Unity players write their start-up messages to standard output")
    play(given)
