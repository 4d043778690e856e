# A spinning prism at 50 fps. GODOT_PLOT chooses what goes wrong, and in which frame.
# It logs that and its frames as tests/field/suite/logs.py describes.
extends Spatial

const FPS = 50
const SLOW_FPS = 15
const HITCH_MS = 250

const PLOTS = {
	"hitches": {40: "find_path", 70: "sleep", 100: "run_helper", 130: "quit"},
	"loading": {2: "load_level", 60: "quit"},
	"slowdown": {100: "slow_down", 180: "quit"},
	"hang": {80: "hang"},
	"steady": {200: "quit"},
	"orders": {1: "take_orders"},
}

var plot = PLOTS[OS.get_environment("GODOT_PLOT")]


func _ready():
	Engine.target_fps = FPS
	VisualServer.connect("frame_post_draw", self, "log_frame")


func _process(delta):
	$Prism.rotate_y(delta)
	var frame = Engine.get_idle_frames()
	if plot.has(frame):
		call(plot[frame])


func log_frame():
	print("field: frame ", OS.get_system_time_msecs())


func log_hitch(start):
	print("field: hitch ", start, " ", OS.get_system_time_msecs() - start)


func find_path():
	var start = OS.get_system_time_msecs()
	var position = Vector2.RIGHT
	while OS.get_system_time_msecs() < start + HITCH_MS:
		for step in 1000:
			position = position.rotated(step)
	log_hitch(start)


func sleep():
	var start = OS.get_system_time_msecs()
	OS.delay_msec(HITCH_MS)
	log_hitch(start)


func run_helper():
	var start = OS.get_system_time_msecs()
	OS.execute("sleep", [str(HITCH_MS / 1000.0)])
	log_hitch(start)


func load_level():
	var start = OS.get_system_time_msecs()
	OS.delay_msec(1500)
	log_hitch(start)


func slow_down():
	print("field: slowdown ", OS.get_system_time_msecs())
	Engine.target_fps = SLOW_FPS


func hang():
	print("field: hang ", OS.get_system_time_msecs())
	while true:
		OS.delay_msec(1000)


func take_orders():
	add_child(load("res://orders.gd").new())


func quit():
	get_tree().quit()
