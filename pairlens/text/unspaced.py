"""The small words that show who does what in Chinese, Japanese and Thai, as patterns."""

from __future__ import annotations

import regex

# Said of the whole clause, wherever they stand.
TIME = regex.compile(
    r"[今昨明前后後][天日晚晩夜]|[今去明昨来]年|今朝|[早晚]上|[上中下]午|[每毎][天日年朝晩週周]"
    r"|[上下这這本先今来][周週]|现在|現在|刚才|剛才|最近|已经|已經|きのう|さっき"
    r"|เมื่อ(?:วาน|คืน|เช้า)(?:นี้)?|(?:วัน|พรุ่ง|ตอน|คืน)นี้|ตอน(?:เช้า|เย็น)|ทุกวัน"
)
# Marks of aspect and politeness, which change no role.
ASPECT = regex.compile(r"了|正在|แล้ว|กำลัง|ครับ|ค่ะ")
PASSIVE = regex.compile(r"被|ถูก|โดน")

_JOINER = (
    r"(?:[ ,、;/&・]|以及|或者|还是|還是|而且|并且|並且|[和与與及跟同或而并並且又也还還]"
    r"|および|及び|または|又は|そして|[とやかも]|และ|หรือ|กับ)"
)
# What stands between two items of a list: a joiner, or further items between two.
BETWEEN_ITEMS = regex.compile(rf"{_JOINER}(?:.*{_JOINER})?|くて")
# A relation that holds both ways, with a bar for the second party: "A marries B", "A is B".
SYMMETRIC = regex.compile(
    r"(?:.*(?:[与與跟]|กับ)|等于|等於|距?[离離]|靠近|毗邻|紧邻|遇[见見到]|加上?|乘以?|เจอ|พบ|ใกล้)\|.*"
    r"|[就正]?是\|[^的]*|(?:คือ|เป็น)\|(?!ของ).*|[はが]\|(?:と|です|だ|である|でした|に[会似]).*"
)
_CASE = r"(?:[はがをにでへとも]|から|まで|より)"
# A phrase that takes its role along when it moves: by its particle, or by its preposition.
MARKED = regex.compile(
    rf"(?:\P{{Hiragana}}|..+){_CASE}"
    r"|(?:[在用从從给給向对對]|ใน|ที่|ด้วย|จาก|เมื่อ|ตอน)..+"
)
