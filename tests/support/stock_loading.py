"""Loads trained folders with transformers and peft alone, and prints what each makes of one frame, as JSON.

Run as `python stock_loading.py BASE FOLDER...`. It imports nothing of ours.
"""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

import peft
import torch
import transformers
from PIL import Image
from transformers import processing_utils
from transformers.video_processing_utils import VideoProcessorMixin

TEXT = "Describe it."


def frame():
    return Image.radial_gradient("L").convert("RGB")


def look(model, processor):
    turns = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": TEXT}]}]
    text = processor.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
    inputs = processor(text=[text], images=[[frame()]], return_tensors="pt")
    with torch.no_grad():
        logits = model(**inputs).logits[0, -1]
    return {
        "processor": type(processor).__name__,
        "fps": processor.video_processor.fps,
        "tokens": inputs["input_ids"][0].tolist(),
        "logits": logits.tolist(),
    }


def load_processor(folder):
    """Qwen3-VL's video processor needs torchvision. Without it, its parent class reads the same files."""
    if find_spec("torchvision"):
        return transformers.AutoProcessor.from_pretrained(folder)
    # The processor looks that class up by name, in a table that needs torchvision too.
    processing_utils.transformers_module.VideoProcessorMixin = VideoProcessorMixin
    video = VideoProcessorMixin.from_pretrained(folder)
    return transformers.AutoProcessor.from_pretrained(folder, video_processor=video)


if __name__ == "__main__":
    base, load, seen = sys.argv[1], transformers.AutoModelForImageTextToText.from_pretrained, {}
    for folder in sys.argv[1:]:
        processor = load_processor(folder)
        seen[folder] = look(load(folder), processor)
        if Path(folder, "adapter_config.json").exists():
            seen[f"{folder} with peft"] = look(peft.PeftModel.from_pretrained(load(base), folder), processor)
    print(json.dumps(seen))  # On the last line, since transformers may print too.
