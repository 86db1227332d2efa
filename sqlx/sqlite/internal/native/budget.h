#include <stdint.h>

// sluice_budget is what is left of one call's limits.
typedef struct {
	int64_t memory_bytes, temp_file_bytes;
	int32_t memory_exceeded, temp_file_exceeded;
	// is_canceled is the only field that another thread writes.
	int32_t is_canceled;
} sluice_budget;

// sluice_install_hooks returns 0 if the limits can be enforced.
int sluice_install_hooks(void);

// sluice_swap_budget sets the calling thread's budget, and returns the previous one.
sluice_budget *sluice_swap_budget(sluice_budget *budget);
