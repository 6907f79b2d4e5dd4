"""What the assistant says, in English and in Chinese."""

PHRASES = {
    "help": {
        "en": "Attach or name footage and a song, and say what the montage should show. "
        "I can also make a new clip, at the video model's price: say “generate a clip of …”.",
        "zh": "请上传或写出素材和一首歌，并说说想剪成什么样。"
        "我也可以生成新片段（视频模型会收费）：请说“生成一段……的视频”。",
    },
    "help_with_montage": {
        "en": "You can say “swap shot 2 for a close-up”, “make it vertical”, “slower”, “20 seconds” or “undo”.",
        "zh": "你可以说“把第2个镜头换成特写”“改成竖屏”“慢一点”“20秒”或“撤销”。",
    },
    "help_with_clip": {
        "en": "Changing a clip means paying for a new one: say “generate it again”, with what should differ. "
        "To cut it into a montage, send a song; to change the montage, name it: “make the montage slower”.",
        "zh": "修改片段需要重新付费生成：请说“重新生成”，并说明要改什么。"
        "想把它剪进混剪，请发一首歌；想改混剪，请说“混剪慢一点”。",
    },
    "needs_song": {
        "en": "Which song should I cut to? Attach it or give its path.",
        "zh": "用哪首歌？请上传，或给出它的路径。",
    },
    "needs_footage": {
        "en": "Which footage should I use? Attach videos or photos, or give the path of a file or a folder.",
        "zh": "用哪些素材？请上传视频或照片，或给出文件或文件夹的路径。",
    },
    "needs_both": {
        "en": "I need footage and a song: attach them or give their paths. "
        "For a new clip from a video model instead, say “generate a clip of …”.",
        "zh": "我需要素材和一首歌：请上传，或给出路径。如果想用视频模型生成新片段，请说“生成一段……的视频”。",
    },
    "may_animate": {
        "en": "To turn the picture into a clip instead, say “animate it”.",
        "zh": "如果想把图片变成视频，请说“让它动起来”。",
    },
    "montage": {
        "en": "Here is the montage: {shots} shots, {seconds:.1f} s, {width}×{height}.",
        "zh": "混剪做好了：{shots} 个镜头，{seconds:.1f} 秒，{width}×{height}。",
    },
    "swapped": {"en": "I swapped shot {shots}.", "zh": "已更换第 {shots} 个镜头。"},
    "swaps_lost": {
        "en": "It was cut afresh, so the shots have new numbers and earlier swaps are gone.",
        "zh": "这次是重新剪的，镜头编号已变，之前的替换不再保留。",
    },
    "unchanged": {"en": "I left the montage as it is.", "zh": "混剪保持不变。"},
    "undone": {"en": "Back to the version before.", "zh": "已回到上一个版本。"},
    "nothing_to_undo": {"en": "There is no earlier version to go back to.", "zh": "没有更早的版本了。"},
    "saved_at": {"en": "It is saved as `{path}`.", "zh": "文件保存在 `{path}`。"},
    "clip": {"en": "Here is your clip.", "zh": "视频已生成。"},
    "clip_link": {
        "en": "The clip is made, but I could not download it. Its link expires at {expires_at}: {url}\n"
        "Say “try again” and I will retry the download, at no charge.",
        "zh": "视频已生成，但下载失败。链接将于 {expires_at} 过期：{url}\n说“重试”即可重新下载，不会再次收费。",
    },
    "problem": {"en": "I could not do that. {problem}", "zh": "没能完成。{problem}"},
}
