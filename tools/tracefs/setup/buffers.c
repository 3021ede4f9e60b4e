// SPDX-License-Identifier: MIT
/* Applying -C, -b, --subbuf-size and -M. */
#include "tracefs/setup/buffers.h"

#include <stdio.h>

#include "cli/util.h"

#define SIZE_FILE "buffer_size_kb"
#define SUBBUF_FILE "buffer_subbuf_size_kb"
#define CPUS_PER_WORD 32

/* Where the CPUs' sizes differ, the common file shows "X" and cannot put them back. */
static struct tdat_error *set_size(const struct instance *instance, unsigned int kib)
{
	TDAT_AUTO(tdat_freep) char *shown = NULL;
	struct tdat_error *err;

	if ((err = instance_read(instance, SIZE_FILE, &shown)))
		return err;
	if (*shown != 'X')
		return instance_set_number(instance, SIZE_FILE, kib);
	for (unsigned int i = 0; !err && i < instance->cpu_count; i++) {
		const struct file_name file = cpu_file(instance->cpus[i], SIZE_FILE);
		TDAT_AUTO(tdat_freep) char *size = NULL;

		/* A CPU that has never been online has no buffer. */
		if (!(err = instance_read(instance, file.text, &size)) && *size != '0')
			err = instance_set_number(instance, file.text, kib);
	}
	return err;
}

/* The kernel rounds the buffers up to whole sub-buffers, so their size is noted too. */
static struct tdat_error *set_subbuf_size(const struct instance *instance, unsigned int kib)
{
	TDAT_AUTO(tdat_freep) char *size = NULL;
	struct tdat_error *err;
	uint32_t page_size;

	if ((err = instance_page_size(instance, &page_size)) || page_size / 1024 == kib)
		return err;
	if (!instance_has(instance, SUBBUF_FILE))
		return tdat_error_new(
			TDAT_ERR_UNSUPPORTED,
			"--subbuf-size needs Linux 6.8; here a sub-buffer is always %u KiB",
			page_size / 1024);
	if ((err = instance_read(instance, SIZE_FILE, &size)) ||
	    (*size != 'X' && (err = instance_note(instance, SIZE_FILE))))
		return err;
	return instance_set_number(instance, SUBBUF_FILE, kib);
}

bool cpu_mask_has(const char *mask, unsigned int cpu)
{
	unsigned int place = 0;

	if (!strcmp(mask, "-1"))
		return true;
	for (size_t i = strlen(mask); i--;) {
		const char digit[] = { mask[i], '\0' };

		if (*digit == ',')
			place = (place + CPUS_PER_WORD - 1) / CPUS_PER_WORD * CPUS_PER_WORD;
		else if ((place += 4) > cpu)
			return cpu >= place - 4 && strtoul(digit, NULL, 16) >> cpu % 4 & 1;
	}
	return false;
}

/* The kernel wants words of 32 bits with commas between, and no CPU that it does not have. */
static struct tdat_error *set_cpu_mask(const struct instance *instance, const char *mask)
{
	const size_t word_count = instance->cpus[instance->cpu_count - 1] / CPUS_PER_WORD + 1;
	TDAT_AUTO(tdat_freep) char *text = calloc(word_count, sizeof(",ffffffff"));
	char *end = text;
	bool any = false;

	if (!text)
		return tdat_error_nomem();
	for (size_t word = word_count; word--;) {
		uint32_t bits = 0;

		for (unsigned int i = 0; i < instance->cpu_count; i++) {
			const unsigned int cpu = instance->cpus[i];

			if (cpu / CPUS_PER_WORD == word && cpu_mask_has(mask, cpu))
				bits |= 1U << cpu % CPUS_PER_WORD;
		}
		any |= bits != 0;
		end += sprintf(end, "%08x%s", bits, word ? "," : "");
	}
	if (!any)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the mask %s has no CPU of this machine",
				      mask);
	return instance_set(instance, "tracing_cpumask", text);
}

/* The last of the histograms that take times. The kernel switches to their clock unasked. */
static const char *timed_trigger(const struct instance_config *config)
{
	const char *last = NULL;

	tdat_array_for_each(request, &config->events) {
		tdat_array_for_each(trigger, &request->triggers) {
			if (!strncmp(*trigger, "hist:", strlen("hist:")) &&
			    strstr(*trigger, TIMESTAMP_FIELD))
				last = *trigger;
		}
	}
	return last;
}

static struct tdat_error *set_clock(const struct instance *instance)
{
	const char *trigger = timed_trigger(instance->config);
	const char *attribute = trigger ? strstr(trigger, ":clock=") : NULL;
	char of_trigger[32] = "global";

	if (attribute)
		sscanf(attribute, ":clock=%31[^: ]", of_trigger);
	if (!trigger && !instance->config->clock)
		return NULL;
	return instance_set(instance, "trace_clock", instance->config->clock ?: of_trigger);
}

struct tdat_error *buffers_keep_clock(const struct instance *instance)
{
	return timed_trigger(instance->config) ? set_clock(instance) : NULL;
}

struct tdat_error *buffers_apply(const struct instance *instance)
{
	const struct instance_config *config = instance->config;
	struct tdat_error *err;

	if ((config->cpu_mask && (err = set_cpu_mask(instance, config->cpu_mask))) ||
	    (config->subbuf_kb && (err = set_subbuf_size(instance, config->subbuf_kb))) ||
	    (config->buffer_kb && (err = set_size(instance, config->buffer_kb))))
		return err;
	return set_clock(instance);
}
