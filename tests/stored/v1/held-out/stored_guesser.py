def answer(request):
    return "Jack"


answer.revision = "1"
