# Stalls the game on the orders that tests/field/suite/drivers.py describes.
extends Node

const PAGE = 4096

var orders = File.new()
var level = File.new()
var worker = Thread.new()
var lock = Mutex.new()
var job_given = Semaphore.new()
var job_begun = Semaphore.new()
var job_done = Semaphore.new()
var job_ms = 0


func _ready():
	orders.open(OS.get_environment("FIELD_ORDERS"), File.READ)
	level.open(OS.get_environment("FIELD_DATA").plus_file("level.pak"), File.READ)
	worker.start(self, "work")


func _exit_tree():
	give_job(0)
	worker.wait_to_finish()


func _process(_delta):
	if orders.get_position() < orders.get_len():
		var words = orders.get_line().split(" ")
		var start = OS.get_system_time_msecs()
		call(words[0], int(words[1]))
		get_parent().log_hitch(start)


func name_thread(thread_name):
	var comm = File.new()
	comm.open("/proc/thread-self/comm", File.WRITE)
	comm.store_string(thread_name)
	comm.close()


# A job of no length ends the thread.
func work(_argument):
	name_thread("field-worker")
	job_given.wait()
	while job_ms > 0:
		lock.lock()
		job_begun.post()
		find_path(job_ms)
		lock.unlock()
		job_done.post()
		job_given.wait()


func give_job(ms):
	job_ms = ms
	job_given.post()


func find_path(ms):
	var end = OS.get_ticks_msec() + ms
	var position = Vector2.RIGHT
	while OS.get_ticks_msec() < end:
		for step in 1000:
			position = position.rotated(step)


func sleep(ms):
	OS.delay_msec(ms)


func take_lock(ms):
	give_job(ms)
	job_begun.wait()
	lock.lock()
	lock.unlock()
	job_done.wait()


func wait_for_worker(ms):
	give_job(ms)
	job_begun.wait()
	job_done.wait()


func run_child(ms):
	OS.execute("/opt/subjects/field-child", [str(ms)])


func read_level(ms):
	var end = OS.get_ticks_msec() + ms
	var pages = level.get_len() / PAGE
	while OS.get_ticks_msec() < end:
		level.seek(randi() % pages * PAGE)
		level.get_8()


func quit(_ms):
	get_tree().quit()
