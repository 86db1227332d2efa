//go:build cgo

// These hooks run on each of SQLite's allocations, where a call into Go would
// cost many times the allocation itself.

#include "budget.h"

#include <stdlib.h>

// go-sqlite3 links SQLite but does not export its header. These are the leading
// members of three structs of its stable ABI.

enum { SQLITE_OK = 0, SQLITE_NOMEM = 7, SQLITE_FULL = 13 };
enum { SQLITE_CONFIG_MALLOC = 4, SQLITE_CONFIG_GETMALLOC = 5, SQLITE_OPEN_DELETEONCLOSE = 8 };

typedef void (*unused_method)(void);

typedef struct {
	void *(*allocate)(int);
	void (*release)(void *);
	void *(*resize)(void *, int);
	int (*get_size)(void *);
	unused_method unused[3];
	void *app_data;
} sqlite_allocator;

typedef struct sqlite_file sqlite_file;

typedef struct {
	int version;
	int (*close)(sqlite_file *);
	unused_method read;
	int (*write)(sqlite_file *, const void *, int, int64_t);
	unused_method unused[9];
} sqlite_file_methods;

struct sqlite_file {
	const sqlite_file_methods *methods;
};

typedef struct sqlite_vfs sqlite_vfs;

struct sqlite_vfs {
	int version, file_size, max_path_length;
	sqlite_vfs *next;
	const char *name;
	void *app_data;
	int (*open)(sqlite_vfs *, const char *, sqlite_file *, int, int *);
	unused_method unused[8];
	int (*sleep)(sqlite_vfs *, int);
};

int sqlite3_config(int, ...);
sqlite_vfs *sqlite3_vfs_find(const char *);

static _Thread_local sluice_budget *budget;

sluice_budget *sluice_swap_budget(sluice_budget *next) {
	sluice_budget *previous = budget;
	budget = next;
	return previous;
}

static sqlite_allocator base_allocator;
static int allocator_status;

static void *resize_limited(void *block, int byte_count) {
	sluice_budget *b = budget;
	int64_t old_size = b && block ? base_allocator.get_size(block) : 0;
	// Every allocation fails after the first, since an aggregate would report that one only at its end.
	if (b && (b->memory_exceeded || byte_count - old_size > b->memory_bytes)) {
		b->memory_exceeded = 1;
		return NULL;
	}
	void *resized = block ? base_allocator.resize(block, byte_count) : base_allocator.allocate(byte_count);
	if (b && resized) {
		b->memory_bytes -= base_allocator.get_size(resized) - old_size;
	}
	return resized;
}

static void *allocate_limited(int byte_count) { return resize_limited(NULL, byte_count); }

static void release_limited(void *block) {
	if (budget && block) {
		budget->memory_bytes += base_allocator.get_size(block);
	}
	base_allocator.release(block);
}

// SQLite accepts an allocator only before its first use, which may be in any package's init.
__attribute__((constructor)) static void install_allocator(void) {
	allocator_status = sqlite3_config(SQLITE_CONFIG_GETMALLOC, &base_allocator);
	if (allocator_status == SQLITE_OK) {
		sqlite_allocator limited = base_allocator;
		limited.allocate = allocate_limited;
		limited.resize = resize_limited;
		limited.release = release_limited;
		allocator_status = sqlite3_config(SQLITE_CONFIG_MALLOC, &limited);
	}
}

// temp_file stands in for the methods of one temporary file.
typedef struct {
	sqlite_file_methods methods;
	const sqlite_file_methods *base;
	int64_t byte_count;
} temp_file;

static int write_limited(sqlite_file *file, const void *data, int byte_count, int64_t offset) {
	temp_file *temp = (temp_file *)file->methods;
	int64_t growth = offset + byte_count - temp->byte_count;
	if (budget && growth > 0) {
		if (growth > budget->temp_file_bytes) {
			budget->temp_file_exceeded = 1;
			return SQLITE_FULL;
		}
		budget->temp_file_bytes -= growth;
		temp->byte_count += growth;
	}
	return temp->base->write(file, data, byte_count, offset);
}

static int close_limited(sqlite_file *file) {
	temp_file *temp = (temp_file *)file->methods;
	if (budget) {
		budget->temp_file_bytes += temp->byte_count;
	}
	file->methods = temp->base;
	free(temp);
	return file->methods->close(file);
}

static sqlite_vfs base_vfs;

static int open_limited(sqlite_vfs *vfs, const char *name, sqlite_file *file, int flags, int *result_flags) {
	int status = base_vfs.open(vfs, name, file, flags, result_flags);
	if (status != SQLITE_OK || !budget || !(flags & SQLITE_OPEN_DELETEONCLOSE)) {
		return status;
	}
	temp_file *temp = malloc(sizeof *temp);
	if (!temp) {
		return SQLITE_NOMEM; // SQLite closes the file
	}
	*temp = (temp_file){.methods = *file->methods, .base = file->methods};
	temp->methods.version = 1; // so that a sort neither maps nor preallocates the file
	temp->methods.write = write_limited;
	temp->methods.close = close_limited;
	file->methods = &temp->methods;
	return SQLITE_OK;
}

// The busy handler counts its sleeps and reads no clock, so without them it gives up at once.
static int sleep_unless_canceled(sqlite_vfs *vfs, int microseconds) {
	if (budget && __atomic_load_n(&budget->is_canceled, __ATOMIC_RELAXED)) {
		return microseconds;
	}
	return base_vfs.sleep(vfs, microseconds);
}

// The default VFS is changed in place, so as to cover connections that the host has already opened.
int sluice_install_hooks(void) {
	sqlite_vfs *vfs = sqlite3_vfs_find(NULL);
	if (!vfs) {
		return SQLITE_NOMEM;
	}
	base_vfs = *vfs;
	__atomic_store_n(&vfs->open, open_limited, __ATOMIC_RELEASE);
	__atomic_store_n(&vfs->sleep, sleep_unless_canceled, __ATOMIC_RELEASE);
	return allocator_status;
}
