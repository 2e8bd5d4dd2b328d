"""What clang emits is either handled or refused by name, never misread."""

from random import Random

import llvmlite.binding as llvm
import pytest
from agreement import comparing
from agreement.constructs import CONSTRUCTS
from agreement.kernels import ROUND, generate

from checker.emulator.compiler.build import compile_module
from checker.emulator.compiler.reader import read_module

HANDLED = [construct for construct in CONSTRUCTS.values() if not construct.refusal]
BEYOND = [name for name, construct in CONSTRUCTS.items() if construct.refusal]


def test_unusual_constructs_leave_the_recorded_result(worker, recorded):
    kernel = generate(2, HANDLED)
    assert comparing.faults(kernel, recorded[generate(2).digest], *comparing.emulate(worker, kernel)) == []


@pytest.mark.parametrize("name", BEYOND)
def test_a_construct_beyond_our_limits_runs_rightly_or_is_refused_by_name(worker, recorded, name):
    random, construct = Random(name), CONSTRUCTS[name]
    seed = random.randrange(ROUND)
    kernel = generate(seed, [*random.sample(HANDLED, 3), construct])
    run, out = comparing.emulate(worker, kernel)
    if out is None:
        assert [finding.kind for finding in run.findings] == ["unsupported"]
        assert construct.refusal in run.findings[0].headline
    else:
        assert comparing.faults(kernel, recorded[generate(seed).digest], run, out) == []


def test_the_reader_sees_what_llvm_sees():
    text = compile_module(generate(1000, HANDLED).source, [], extern_c=False)[0].stdout
    ours, theirs = read_module(text), llvm.parse_assembly(text, llvm.create_context())
    layout = llvm.create_target_data(theirs.data_layout)
    sizes = {
        f"@{variable.name}": layout.get_abi_size(variable.global_value_type) for variable in theirs.global_variables
    }
    assert {name: variable.type.size for name, variable in ours.globals.items()} == sizes
    defined = [function for function in theirs.functions if not function.is_declaration]
    assert list(ours.functions) == [function.name for function in defined]
    for function in defined:
        instructions = [step for block in function.blocks for step in block.instructions]
        for mine, true in zip(ours.functions[function.name].instructions, instructions, strict=True):
            assert_same_instruction(mine, true, layout)


def assert_same_instruction(mine, true, layout):
    assert mine.opcode == true.opcode
    if mine.result and mine.opcode not in ("alloca", "getelementptr"):
        assert_same_type(mine.type, true.type, layout)
    operands = [operand for operand in true.operands if operand.value_kind != llvm.ValueKind.basic_block]
    if mine.opcode == "call":
        assert mine.detail == operands.pop().name.removeprefix("\x01")
        if mine.detail == "llvm.assume":
            del operands[1:]  # hints for the optimiser
    elif mine.opcode in ("icmp", "fcmp"):
        assert f" {mine.detail} " in str(true)
    elif mine.opcode == "alloca":
        assert operands.pop().get_constant_value() == 1
    # LLVM does not count a switch's case values as operands.
    for value, operand in zip(mine.operands[: 1 if mine.opcode == "switch" else None], operands, strict=True):
        assert_same_type(value.type, operand.type, layout)
        if operand.value_kind == llvm.ValueKind.constant_int:
            assert value.integer % 2**value.type.bits == operand.get_constant_value()
        elif operand.name and operand.name.isascii():
            assert value.text[1:].strip('"') == operand.name


def assert_same_type(mine, true, layout):
    if mine.members or mine.name == "struct":
        assert mine.size == layout.get_abi_size(true)
    else:
        assert mine.name == str(true).split()[0]
